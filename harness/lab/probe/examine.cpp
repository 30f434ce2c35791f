#include "harness/base/support/text.h"
#include "harness/lab/probe/blame.h"
#include "harness/lab/probe/simplify.h"
#include "harness/lab/probe/tuning.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::probe {
namespace {

using generate::Shape;

bool isSlower(const Point& head, const Point& base) {
  return head.net() >= tuning::slowerRatio * std::max(base.net(), 0.0) &&
         head.seconds >= 1.25 * base.seconds;
}

/// A pass on a shape, which looked worth a profile.
struct Suspect {
  Target target;
  Finding finding;
};

std::string messageOf(const Failed& failed) {
  return std::string(trim(failed.execution.what + ": " + endOf(failed.execution.log, 200)));
}

bool hasCauseOf(const Suspect& simpler, const Suspect& original) {
  const Finding& own = simpler.finding;
  return own.isSlower >= original.finding.isSlower &&
         (original.finding.causes.empty() ||
          (!own.causes.empty() && Signature(original.finding).matches(Signature(own))));
}

class Examiner {
public:
  Examiner(const Assignment& assignment, Tool& tool)
      : assignment(assignment), tool(tool), ladder(tool, assignment), known(assignment.known),
        isRecheck(assignment.knownSize > 0),
        leastExponent(isRecheck ? tuning::linearExponent : tuning::findingExponent) {}

  Report carryOut() {
    report = {.shape = assignment.shape, .isRecheck = isRecheck};
    try {
      Target target{.shape = generate::parseShape(assignment.shape), .size = assignment.knownSize};
      if (!isRecheck)
        target.size = ladder.screeningSize(target.shape, assignment.scale);
      if (const Execution& idle =
              ladder.idleOf(target.at(std::max<std::uint64_t>(target.size, 1)), 2);
          target.size == 0 || idle.ending != Ending::Ok) {
        report.refusal = fmt::format("{}\n{}", idle.what, idle.log);
        return report;
      }
      // Such a tool is quick on everything, and would make each finding look mended.
      if (isRecheck && tool.ignoresInput(target.shape, assignment.hangSeconds)) {
        report.refusal = "succeeded without its input\n";
        return report;
      }
      for (const std::string& pass : assignment.passes) {
        target.pass = pass;
        screen(target);
        // More passes would mostly meet the same causes.
        if (std::ranges::count(report.screenings, Outcome::Known, &Screening::outcome) >=
            3 + (2 * std::ssize(report.findings)))
          break;
      }
    } catch (const OutOfTime&) {
      return report;
    }
    return report;
  }

private:
  void screen(const Target& target) {
    const double started = tool.now();
    screening = {target.pass};
    try {
      screening.outcome = examine(target);
    } catch (const Failed& failed) {
      screening.outcome =
          failed.execution.ending == Ending::Refused ? Outcome::Refused : Outcome::Broke;
      screening.refusal = messageOf(failed);
      if (screening.outcome == Outcome::Broke && !assignment.brokenPasses.contains(target.pass))
        addBreakage(failed);
    }
    screening.seconds = tool.now() - started;
    // Many passes share a driver that tidies up, and do nothing of their own.
    if (screening.outcome == Outcome::Active)
      if (const auto [first, isNew] =
              byOutput.try_emplace(ladder.lastOutputBytes, report.screenings.size());
          !isNew)
        screening.outcome = report.screenings[first->second].outcome = Outcome::Quiet;
    report.screenings.push_back(std::move(screening));
  }

  Outcome examine(const Target& target) {
    const double patience = isRecheck ? 3 : 1;
    std::optional<Point> first = ladder.measure(target, patience);
    // Noise only adds time, and an earlier finding should not be called worse for that.
    if (const auto again = isRecheck && first ? ladder.measure(target, patience) : std::nullopt;
        again && again->seconds < first->seconds)
      first = again;
    screening.load =
        first ? first->load() : patience * ladder.limitOf(target) / ladder.idleOf(target).seconds;
    if (screening.load < tuning::suspectLoad)
      return ladder.lastOutputBytes == ladder.idleOf(target).outputBytes ? Outcome::Quiet
                                                                         : Outcome::Active;
    if (!first && assignment.brokenPasses.contains(target.pass) && !ladder.measure(target.at(2)))
      return Outcome::Broke;
    std::optional<Suspect> suspect = suspectOf(target, first, false);
    if (!suspect)
      return Outcome::Linear;
    if (!isRecheck && isKnown(suspect->finding))
      return Outcome::Known;
    std::optional<Suspect> other;
    const std::optional<Suspect> simpler = isRecheck ? std::nullopt : reduce(*suspect, other);
    const std::optional<Suspect> inner =
        isRecheck ? std::nullopt : underInnerPass(simpler.value_or(*suspect));
    const bool holds = (inner && add(*inner)) || (simpler && add(*simpler)) || add(*suspect);
    const bool hasOther = other && add(*other);
    return holds || hasOther ? Outcome::Found : Outcome::Linear;
  }

  bool isKnown(const Finding& finding) const {
    const Signature own(finding);
    return std::ranges::any_of(known, [&](const Signature& each) {
      return each.matches(own) && each.isSlower >= own.isSlower;
    });
  }

  /// Nothing if BASE lacks the pass, fails, or takes far longer.
  std::optional<Point> baseOf(const Target& target, double patience = 1) {
    if (!tool.hasBase())
      return std::nullopt;
    try {
      if (const Execution& idle = ladder.idleOf(target.inBase()); idle.ending == Ending::Refused)
        throw Failed(target, idle);
      const std::optional<Point> point = ladder.measure(target.inBase(), patience);
      screening.wasCompared = true;
      return point;
    } catch (const Failed& failed) {
      screening.baseRefusal = messageOf(failed);
      return std::nullopt;
    }
  }

  /// The growth of a variant of another suspect is left for `confirm` to check.
  std::optional<Suspect> suspectOf(Target target, const std::optional<Point>& first,
                                   bool isVariant) {
    const auto looksSlower = [&](const Point& point) {
      const std::optional<Point> base = baseOf(target.at(point.size));
      return base && isSlower(point, *base);
    };
    const bool wasSlower = first && looksSlower(*first);
    // A smaller size is the cheapest way to tell that a dear pass is linear.
    const std::optional<Point> third = first && !wasSlower && !isVariant &&
                                               first->load() >= 2 * tuning::suspectLoad &&
                                               target.size >= 3
                                           ? ladder.measure(target.at(target.size / 3))
                                           : std::nullopt;
    if (third && exponentOf(*third, *first) < tuning::plainExponent)
      return std::nullopt;
    const std::optional<Point> top = ladder.climb(target, first, !wasSlower);
    if (!top)
      return std::nullopt;
    target.size = top->size;
    Finding finding{.pass = target.pass,
                    .shape = target.shape.text(),
                    .curve = {*top},
                    .isSlower = first && first->size == top->size ? wasSlower : looksSlower(*top)};
    if (!finding.isSlower && !isVariant) {
      std::optional<Point> low = third;
      if (top->size > 1 && (!third || top->size != first->size))
        low = ladder.measure(target.at(top->size / 2));
      if (!low || exponentOf(*low, *top) < leastExponent - 0.05)
        return std::nullopt;
    }
    if (!addCauses(finding, target))
      return std::nullopt;
    return Suspect{target, std::move(finding)};
  }

  /// False if the pass is not to blame.
  bool addCauses(Finding& finding, const Target& target) {
    auto causes =
        blame(tool, target, finding.isSlower ? target.inBase() : target.at((target.size + 3) / 4),
              4 * ladder.limitOf(target),
              finding.top().idle - ladder.startUpOf(target) > finding.top().net() / 5);
    // Where the pass is most of the time at both sizes, no share has room to grow.
    if (causes && causes->empty() && !finding.isSlower)
      causes = blame(tool, target, target.idle(), 4 * ladder.limitOf(target), false);
    finding.causes = causes.value_or(std::vector<judge::Cause>());
    return causes.has_value();
  }

  /// The same cause on a simpler shape, if there is one. If the simplest slow shape has another
  /// cause, that goes in `other`.
  std::optional<Suspect> reduce(const Suspect& suspect, std::optional<Suspect>& other) {
    const auto targetOf = [&](const Shape& shape) {
      return Target{suspect.target.pass, shape, suspect.target.size};
    };
    std::map<Shape, bool> answers;
    const auto isSlow = [&](const Shape& shape) {
      const auto [answer, isNew] = answers.try_emplace(shape, false);
      if (const Point& top = suspect.finding.top(); isNew) {
        // Once it has taken that long, the rest need not be waited for.
        const double enough = top.idle + (tuning::keptShare * top.net());
        const Execution execution = ladder.run(targetOf(shape), 1.2 * enough);
        answer->second = execution.ending == Ending::TimedOut ||
                         (execution.ending == Ending::Ok && execution.seconds >= enough);
      }
      return answer->second;
    };
    std::optional<Suspect> best;
    std::set<Shape> tried;
    const auto hasSameCause = [&](const Shape& shape) {
      if (!tried.insert(shape).second || !isSlow(shape))
        return false;
      try {
        std::optional<Suspect> next =
            suspectOf(targetOf(shape), ladder.measure(targetOf(shape)), true);
        if (!next || isKnown(next->finding))
          return false;
        const bool isSame = hasCauseOf(*next, suspect);
        if (isSame)
          best = std::move(next);
        else if (tried.size() == 1)
          other = std::move(next);
        return isSame;
      } catch (const Failed&) {
        return false;
      }
    };
    // Time alone is a cheap test, and mostly keeps the cause.
    if (const Shape quick = simplest(suspect.target.shape, isSlow);
        quick != suspect.target.shape && !hasSameCause(quick))
      simplest(suspect.target.shape, hasSameCause);
    return best;
  }

  /// The same cause under the pass that the suspect's only runs.
  std::optional<Suspect> underInnerPass(const Suspect& suspect) {
    Target target = suspect.target;
    target.pass = innermostPass(suspect.finding, assignment.allPasses);
    if (target.pass.empty() || target.pass == suspect.target.pass)
      return std::nullopt;
    try {
      std::optional<Suspect> inner = suspectOf(target, ladder.measure(target), true);
      return inner && hasCauseOf(*inner, suspect) ? inner : std::nullopt;
    } catch (const Failed&) {
      return std::nullopt;
    }
  }

  /// Confirms it, and reports it if it holds.
  bool add(const Suspect& suspect) {
    std::optional<Finding> finding =
        isRecheck || !isKnown(suspect.finding) ? confirm(suspect) : std::nullopt;
    if (finding) {
      known.emplace_back(*finding);
      report.findings.push_back(std::move(*finding));
    }
    return finding.has_value();
  }

  /// By new executions, since the earlier ones were chosen for looking bad. Each size counts by its
  /// least time.
  std::optional<Finding> confirm(const Suspect& suspect) {
    const Target& target = suspect.target;
    const Target half = target.at((target.size + 1) / 2);
    std::optional<Point> top;
    std::optional<Point> low;
    std::optional<Point> base;
    const auto keepLeast = [](std::optional<Point>& least, const std::optional<Point>& next) {
      if (next)
        least = {next->size, least ? std::min(least->seconds, next->seconds) : next->seconds,
                 next->idle};
    };
    Finding finding = suspect.finding;
    for (int round = 1; round <= 4; ++round) {
      ladder.idleOf(target, round < 3 ? 2 : 3);
      ladder.idleOf(half, round < 3 ? 2 : 3);
      keepLeast(low, ladder.measure(half, 3));
      keepLeast(top, ladder.measure(target, 3));
      if (round == 1 || (base && top && top->seconds > 0.8 * base->seconds))
        keepLeast(base, baseOf(target, 4));
      if (!top || !low)
        return std::nullopt;
      finding.exponent = half.size < target.size ? exponentOf(*low, *top) : 1;
      finding.isSlower = base && isSlower(*top, *base);
      const bool isClear = finding.isSlower ? top->net() > 2 * tuning::slowerRatio * base->net()
                                            : std::abs(finding.exponent - leastExponent) > 0.2;
      if (round >= 2 && isClear)
        break;
    }
    if ((finding.exponent < leastExponent && !finding.isSlower) ||
        top->net() < tuning::findingSeconds / 2)
      return std::nullopt;
    if (finding.isSlower != suspect.finding.isSlower &&
        (!addCauses(finding, target) || (!isRecheck && isKnown(finding))))
      return std::nullopt;
    finding.curve = {*low, *top};
    if (const std::optional<Point> quarter =
            target.size >= 4 ? ladder.measure(target.at(target.size / 4)) : std::nullopt)
      finding.curve.insert(finding.curve.begin(), *quarter);
    finding.bytes = tool.bytesOf(target.shape, target.size);
    if (base)
      finding.ratio = top->seconds / base->seconds;
    return finding;
  }

  void addBreakage(const Failed& failed) {
    Target target = failed.target;
    const auto breaks = [&](const Target& other) {
      return ladder.idleOf(other).ending == Ending::Ok &&
             ladder.run(other, assignment.hangSeconds).ending == Ending::Crashed;
    };
    // Each try of a hang would cost its whole limit.
    if (failed.execution.ending == Ending::Crashed) {
      for (const std::uint64_t size : {1, 8})
        if (size < target.size && breaks(target.at(size)))
          target.size = size;
      if (target.size <= 8)
        target.shape = simplest(target.shape, [&](const Shape& shape) {
          return breaks({target.pass, shape, target.size});
        });
    }
    report.breakages.push_back({target.pass, target.shape.text(), target.size,
                                failed.execution.what, failed.execution.log});
  }

  const Assignment& assignment;
  Tool& tool;
  Ladder ladder;
  std::vector<Signature> known;
  bool isRecheck;
  double leastExponent;
  Report report;
  Screening screening;                           ///< The one under way.
  std::map<std::uint64_t, std::size_t> byOutput; ///< The first screening to give so many bytes.
};

} // namespace

Report carryOut(const Assignment& assignment, Tool& tool) {
  return Examiner(assignment, tool).carryOut();
}

} // namespace irfarm::probe
