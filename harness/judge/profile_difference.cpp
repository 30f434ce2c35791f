#include "harness/judge/profile_difference.h"

#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

namespace irfarm::judge {
namespace {

using namespace model;
namespace tuning = stats::tuning;

/// Executions are dealt into so many batches, whose spread shows the noise beyond that of counting.
constexpr std::size_t batches = 8;
constexpr std::size_t mostGains = 5;
/// Stands for the caller of a stack's outermost function.
constexpr std::uint32_t outside = UINT32_MAX;

/// Samples, by side and batch.
struct Tally {
  std::array<std::array<double, batches>, 2> counts{};

  double on(Side side) const { return std::reduce(counts[side].begin(), counts[side].end()); }
  Tally& operator+=(const Tally& other) {
    for (const Side side : {Base, Head})
      for (std::size_t batch = 0; batch < batches; ++batch)
        counts[side][batch] += other.counts[side][batch];
    return *this;
  }
};

/// A stack, with only the subject's own functions, each once, from the outermost.
struct Path {
  std::vector<std::uint32_t> functions;
  FunctionKind endsIn = FunctionKind::Own;
  Tally tally;
};

struct Usage {
  Tally inclusive;
  Tally own;     ///< In its own code.
  Tally unnamed; ///< In code without a name that it calls.
  Tally library; ///< In the system's libraries that it calls.
  std::set<std::uint32_t> callers;
  double moved = 0; ///< Seconds that may only have come here by renaming or by inlining less.
};

std::vector<Path> pathsOf(const Profiles& profiles, const std::array<Profile, 2>& sides) {
  std::map<std::uint32_t, Tally> byStack;
  for (const Side side : {Base, Head})
    for (const StackCount* count : sides[side].counts)
      byStack[count->stack].counts[side][count->round % batches] += count->samples;
  std::vector<Path> paths;
  for (const auto& [stack, tally] : byStack) {
    std::vector<std::uint32_t> inwards;
    for (std::uint32_t at = stack; at != 0; at = profiles.stacks[at].caller)
      if (const std::uint32_t function = profiles.stacks[at].function;
          profiles.functions[function].kind == FunctionKind::Own)
        inwards.push_back(function);
    Path& path = paths.emplace_back(
        Path{{},
             stack == 0 ? FunctionKind::Library
                        : profiles.functions[profiles.stacks[stack].function].kind,
             tally});
    // In a recursion the innermost call counts, so that the last function is the one that ran.
    std::set<std::uint32_t> seen;
    std::ranges::copy_if(inwards, std::back_inserter(path.functions),
                         [&](std::uint32_t each) { return seen.insert(each).second; });
    std::ranges::reverse(path.functions);
  }
  return paths;
}

class GainFinder {
public:
  GainFinder(const Profiles& profiles, const std::array<Profile, 2>& sides, double change,
             double error)
      : paths(pathsOf(profiles, sides)), seconds{sides[Base].seconds, sides[Head].seconds},
        change(change), error(error), areKernels(sides[Head].counts.front()->isKernel) {
    for (const Path& path : paths)
      all += path.tally;
    count();
    std::vector<double> dispersions;
    for (const auto& [function, usage] : usages) {
      if (secondsOf(usage.inclusive, Base) < 0.02 * secondsOf(usage.inclusive, Head))
        fresh.insert(function);
      else if (secondsOf(usage.inclusive, Head) >= 0.02 * secondsOf(usage.inclusive, Base))
        lasting.insert(function);
      if (usage.inclusive.on(Head) >= 50)
        dispersions.push_back(dispersionOf(usage.inclusive));
    }
    std::ranges::sort(dispersions);
    usualDispersion = std::max(1.0, dispersions.empty() ? 1 : dispersions[dispersions.size() / 2]);
  }

  /// Takes out the samples of the one that it returns.
  std::optional<Gain> next() {
    count();
    findMoved();
    std::map<std::uint32_t, Gain> sure;
    for (const auto& [function, usage] : usages)
      if (const Gain gain = gainOf(function, usage);
          function != outside && gain.seconds >= tuning::leastCauseShare * change &&
          gain.deviations >= tuning::causeDeviations)
        sure[function] = gain;

    std::set<std::uint32_t> dearer;
    for (const auto& [function, gain] : sure)
      if (costsMoreForEachCall(usages[function]))
        dearer.insert(function);
    std::map<std::uint32_t, double> throughSure = gainedThrough(sure);
    std::map<std::uint32_t, double> throughDearer = gainedThrough(dearer);

    std::optional<Gain> best;
    for (const auto& [function, gain] : sure)
      if ((runsTheLoop(usages[function], gain) ? throughDearer : throughSure)[function] <
              gain.seconds / 2 &&
          (!best || gain.seconds > best->seconds))
        best = gain;
    if (best)
      std::erase_if(paths, [&](const Path& path) {
        return std::ranges::count(path.functions, best->function) > 0;
      });
    return best;
  }

private:
  double shareOf(const Tally& tally, Side side) const { return tally.on(side) / all.on(side); }
  double secondsOf(const Tally& tally, Side side) const {
    return shareOf(tally, side) * seconds[side];
  }
  double changeOf(const Tally& tally) const {
    return secondsOf(tally, Head) - secondsOf(tally, Base);
  }

  /// What each function gained by way of a deeper one among those.
  std::map<std::uint32_t, double> gainedThrough(const auto& callees) const {
    std::map<std::uint32_t, double> gained;
    for (const Path& path : paths) {
      const double amount = changeOf(path.tally);
      bool isAbove = false;
      for (const std::uint32_t function : std::views::reverse(path.functions)) {
        if (isAbove)
          gained[function] += amount;
        isAbove |= callees.contains(function);
      }
    }
    return gained;
  }

  void count() {
    usages.clear();
    for (const Path& path : paths) {
      std::uint32_t last = outside;
      usages[outside].inclusive += path.tally;
      for (const std::uint32_t function : path.functions) {
        usages[function].inclusive += path.tally;
        usages[function].callers.insert(std::exchange(last, function));
      }
      Usage& usage = usages[last];
      Tally& elsewhere = path.endsIn == FunctionKind::Library ? usage.library : usage.unnamed;
      (path.endsIn == FunctionKind::Own ? usage.own : elsewhere) += path.tally;
    }
  }

  /// A function that only HEAD has may do what its nearest old caller did in other ways before.
  void findMoved() {
    std::map<std::uint32_t, double> throughFresh;
    std::map<std::uint32_t, double> gainedThroughLasting;
    std::map<std::pair<std::uint32_t, std::uint32_t>, double> byOldCaller;
    for (const Path& path : paths) {
      std::uint32_t old = outside;
      bool followsOld = true;
      for (const std::uint32_t function : path.functions) {
        const bool isFresh = fresh.contains(function);
        if (isFresh) {
          byOldCaller[{function, old}] += secondsOf(path.tally, Head);
          throughFresh[old] += followsOld ? secondsOf(path.tally, Head) : 0;
        } else {
          gainedThroughLasting[old] +=
              followsOld && lasting.contains(function) ? changeOf(path.tally) : 0;
          old = function;
        }
        followsOld = !isFresh;
      }
    }
    for (const auto& [pair, spent] : byOldCaller) {
      const double lost = throughFresh[pair.second] - changeOf(usages[pair.second].inclusive) +
                          std::max(gainedThroughLasting[pair.second], 0.0);
      usages[pair.first].moved += std::clamp(lost, 0.0, spent);
    }
  }

  /// How many times the variance between batches is that of counting alone.
  double dispersionOf(const Tally& tally) const {
    double squares = 0;
    double freedom = -2;
    for (const Side side : {Base, Head})
      for (std::size_t batch = 0; batch < batches; ++batch)
        if (const double total = all.counts[side][batch]; total > 0) {
          const double share = shareOf(tally, side);
          squares += std::pow(tally.counts[side][batch] - (share * total), 2) /
                     std::max(total * share * (1 - share), 1.0);
          ++freedom;
        }
    return freedom > 0 ? squares / freedom : 2;
  }

  /// The standard error of the tally's share.
  double errorOf(const Tally& tally, Side side) const {
    const double share = (tally.on(side) + 1) / (all.on(side) + 2);
    return std::sqrt(std::max(usualDispersion, dispersionOf(tally)) * share * (1 - share) /
                     all.on(side));
  }

  double errorOfChange(const Tally& tally) const {
    return std::hypot(errorOf(tally, Base) * seconds[Base], errorOf(tally, Head) * seconds[Head],
                      error * secondsOf(tally, Head));
  }

  /// By how many standard errors its share of the samples grew, apart from `moved` seconds.
  double growthOf(const Tally& tally, double moved) const {
    return (shareOf(tally, Head) - shareOf(tally, Base) - (moved / seconds[Head])) /
           std::hypot(errorOf(tally, moved > 0 ? Head : Base), errorOf(tally, Head));
  }

  Gain gainOf(std::uint32_t function, const Usage& usage) const {
    const Tally& tally = usage.inclusive;
    Gain gain{function, changeOf(tally) - usage.moved};
    if (gain.seconds < tuning::leastCauseShare * change)
      return gain;
    // It must have grown faster than the rest, or every caller up to main would be a cause.
    gain.deviations = growthOf(tally, usage.moved);
    // If its callers gained less than it did, they only inline it less.
    double room = 0;
    double roomError = 0;
    for (const std::uint32_t caller : usage.callers) {
      room += std::max(0.0, changeOf(usages.at(caller).inclusive));
      roomError = std::hypot(roomError, errorOfChange(usages.at(caller).inclusive));
    }
    if (gain.seconds > room + (3 * roomError))
      return {function, room, std::min(gain.deviations, room / roomError)};
    // One that is most of the program cannot outgrow the rest, so its own code must hold the
    // change. A kernel is timed by itself, and so need not outgrow anything.
    if (const double own = changeOf(usage.own) - usage.moved; own > 0.8 * change || areKernels)
      gain.deviations = std::max(gain.deviations, own / errorOfChange(usage.own));
    // Or a part of it that is no function of the subject's must have outgrown the rest.
    for (const Tally* part : {&usage.own, &usage.unnamed, &usage.library})
      if (std::min(gain.seconds, changeOf(*part) - usage.moved) > change / 2)
        gain.deviations = std::max(gain.deviations, growthOf(*part, usage.moved));
    return gain;
  }

  /// More calls would add to its own code as much as to the rest of it.
  bool costsMoreForEachCall(const Usage& usage) const {
    if (usage.own.on(Base) == 0)
      return false;
    const double ownShare = usage.own.on(Base) / usage.inclusive.on(Base);
    const double ifEven = ownShare * changeOf(usage.inclusive);
    const double evenError = ifEven * std::sqrt(usualDispersion / usage.own.on(Base));
    return (ifEven / 2) - changeOf(usage.own) >
           tuning::causeDeviations * std::hypot(errorOfChange(usage.own), evenError / 2);
  }

  /// Its callees then gained only because it calls them more often, unless each call costs more.
  bool runsTheLoop(const Usage& usage, const Gain& gain) const {
    const auto holds = [&](const Tally& tally, double share) {
      return changeOf(tally) - (usage.moved * tally.on(Head) / usage.inclusive.on(Head)) >
             std::max(share * gain.seconds, tuning::causeDeviations * errorOfChange(tally));
    };
    // Code without a name may be several functions deep, and so needs more.
    return holds(usage.own, tuning::loopShare) || holds(usage.unnamed, 0.5);
  }

  std::vector<Path> paths;
  std::array<double, 2> seconds;
  double change;
  double error;
  bool areKernels;
  Tally all;
  double usualDispersion = 1;
  std::map<std::uint32_t, Usage> usages;
  std::set<std::uint32_t> fresh;   ///< Those that BASE hardly has.
  std::set<std::uint32_t> lasting; ///< Those that both have.
};

double samplesOf(const Profile& profile) {
  return std::transform_reduce(profile.counts.begin(), profile.counts.end(), 0.0, std::plus(),
                               [](const StackCount* count) { return count->samples; });
}

} // namespace

Profile profileOf(const Profiles& profiles, Track track, std::uint32_t subject, bool ofKernels) {
  Profile profile;
  std::uint32_t rounds = 1;
  for (const StackCount& count : profiles.counts)
    if (count.track() == track && count.subject == subject && count.isKernel == ofKernels) {
      profile.counts.push_back(&count);
      profile.seconds += count.seconds;
      rounds = std::max(rounds, count.round + 1);
    }
  profile.seconds /= rounds;
  return profile;
}

std::vector<Gain> findGains(const Profiles& profiles, const std::array<Profile, 2>& sides,
                            double change, double error) {
  std::vector<Gain> gains;
  if (change <= 0 || samplesOf(sides[Base]) == 0 || samplesOf(sides[Head]) == 0)
    return gains;
  GainFinder finder(profiles, sides, change, error);
  for (std::optional<Gain> gain = finder.next(); gain && gains.size() < mostGains;
       gain = finder.next())
    gains.push_back(*gain);
  std::ranges::sort(gains, std::greater(), &Gain::seconds);
  return gains;
}

double largestError(const std::array<Profile, 2>& sides) {
  const auto errorOf = [](const Profile& side) {
    return side.seconds / 2 / std::sqrt(std::max(samplesOf(side), 1.0));
  };
  return std::hypot(errorOf(sides[Base]), errorOf(sides[Head]));
}

double inclusiveSeconds(const Profiles& profiles, const Profile& profile, std::uint32_t function) {
  double samples = 0;
  for (const StackCount* count : profile.counts) {
    std::uint32_t at = count->stack;
    while (at != 0 && profiles.stacks[at].function != function)
      at = profiles.stacks[at].caller;
    samples += at != 0 ? count->samples : 0;
  }
  return samples > 0 ? profile.seconds * samples / samplesOf(profile) : 0;
}

CallTree treeOf(const Profiles& profiles, const std::array<Profile, 2>& sides) {
  std::map<std::uint32_t, CallTree::Node> byStack{
      {0, {.function = {"all", FunctionKind::Unnamed}}}};
  for (const Side side : {Base, Head}) {
    const double perSample = sides[side].seconds / samplesOf(sides[side]);
    for (const StackCount* count : sides[side].counts)
      byStack[count->stack].own[side] += perSample * count->samples;
  }
  // A caller comes before its callees, so going backwards reaches each after all of them.
  for (auto each = std::prev(byStack.end());; --each) {
    auto& [stack, node] = *each;
    for (const Side side : {Base, Head})
      node.inclusive[side] += node.own[side];
    if (stack == 0)
      break;
    node.function = profiles.functions[profiles.stacks[stack].function];
    for (const Side side : {Base, Head})
      byStack[profiles.stacks[stack].caller].inclusive[side] += node.inclusive[side];
  }
  CallTree tree;
  std::map<std::uint32_t, std::uint32_t> places;
  for (auto& [stack, node] : byStack) {
    places[stack] = static_cast<std::uint32_t>(tree.nodes.size());
    node.parent = stack == 0 ? 0 : places[profiles.stacks[stack].caller];
    tree.nodes.push_back(std::move(node));
  }
  return tree;
}

} // namespace irfarm::judge
