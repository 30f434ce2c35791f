#include "harness/lab/farm/profiles.h"

#include "harness/judge/causes.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::farm {
namespace {

using namespace model;

/// More would cost over a tenth of the subject's time.
constexpr double mostHertz = 4000;
/// So that a long execution gives no larger a profile than this.
constexpr double samplesPerExecution = 10'000;
constexpr double firstSeconds = 2;
constexpr double mostRounds = 64;
/// Kernels are timed and not sampled, so this is only to see their spread.
constexpr std::uint32_t kernelRounds = 8;
/// Starting the profiler, and its unwinding.
constexpr double overhead = 1.15;

class Profiler {
public:
  Profiler(store::OpenRun& open, Resources resources, RankPool& rankPool, Progress& progress)
      : open(open), evidence(open.run()), resources(std::move(resources)), rankPool(rankPool),
        progress(progress) {}

  void explain(std::uint32_t head, bool all) {
    const judge::MeasuredSubject subject{&evidence, head};
    judge::Comparison comparison = judge::compare({&evidence, 0}, subject);
    for (const judge::ProfileGoal& goal : judge::profilesWanted(comparison, subject, all)) {
      const double seconds = overhead * goal.seconds * (head == 0 ? 1 : 2);
      const auto roundsIn = [&](double budget) {
        return static_cast<std::uint32_t>(std::clamp(budget / seconds, 1.0, mostRounds));
      };
      const std::uint32_t most =
          roundsIn(goal.isForGrowth ? firstSeconds : stats::tuning::profileSeconds);
      if (!rankPool.stopReason())
        progress.say("profiling " + labelOf(goal.track));
      if (goal.isOnDevice) {
        take(goal, 0, std::clamp(most, 2U, kernelRounds));
        continue;
      }
      const double started = rankPool.elapsed();
      // Each look doubles the rounds so far.
      for (std::uint32_t done = 0, more = std::min(most, std::max(roundsIn(firstSeconds), 2U));
           more > 0 && take(goal, done, more);) {
        judge::addCauses(comparison, {&evidence, 0}, subject);
        if (isSettled(comparison, goal.track))
          break;
        done += more;
        // By the clock, since the machine may have slowed down since the verdict.
        const double spent = rankPool.elapsed() - started;
        more = std::min(
            {done, most - done,
             static_cast<std::uint32_t>(std::clamp(
                 done * (stats::tuning::profileSeconds - spent) / spent, 0.0, mostRounds))});
      }
    }
  }

private:
  std::string labelOf(Track track) const {
    return caseLabel(open.run(), open.run().cases[track.caseIndex]);
  }

  bool isSettled(const judge::Comparison& comparison, Track track) const {
    const auto isOpen = [&](const auto& row) {
      return row.explanation && !row.explanation->isSettled && row.step == track.step &&
             row.explanation->tree->label == labelOf(track);
    };
    return std::ranges::none_of(comparison.rows, isOpen) &&
           std::ranges::none_of(comparison.scaling, isOpen);
  }

  /// False if it could not.
  bool take(const judge::ProfileGoal& goal, std::uint32_t firstRound, std::uint32_t rounds) {
    const Workload& workload = open.run().workloadOf(goal.track);
    for (std::uint32_t rank = 0; rank < rankPool.size() && !rankPool.stopReason(); ++rank) {
      const std::optional<Grant> grant =
          rankPool.isLost(rank)
              ? std::nullopt
              : resources.acquire(rank, {workload.cores, workload.gpusOf(goal.track.step)});
      if (!grant)
        continue;
      rankPool.send(rank, measure::Task{.id = ++tasks,
                                        .track = goal.track,
                                        .mode = goal.mode,
                                        .firstRound = firstRound,
                                        .rounds = rounds,
                                        .sharesFiles = evidence.mayShareFiles(goal.track),
                                        .cores = grant->cores,
                                        .gpus = grant->gpus,
                                        .profileHertz =
                                            std::min(mostHertz, samplesPerExecution / goal.seconds),
                                        .timesKernels = goal.isOnDevice});
      const std::optional<Message> answer = awaitAnswer(rank);
      resources.release(rank, *grant);
      if (!answer)
        continue;
      const auto& result = std::get<measure::TaskResult>(*answer);
      if (result.profiles.counts.empty())
        progress.say(fmt::format("{} could not be profiled{}{}", labelOf(goal.track),
                                 result.fault.empty() ? "" : ": ", result.fault));
      open.add(result.profiles);
      return !result.profiles.counts.empty();
    }
    return false;
  }

  std::optional<Message> awaitAnswer(std::uint32_t rank) {
    while (!rankPool.stopReason())
      if (std::optional<RankPool::Answer> answer = rankPool.receive();
          answer && answer->rank == rank)
        return std::move(answer->message);
    return std::nullopt;
  }

  store::OpenRun& open;
  judge::Evidence evidence;
  Resources resources;
  RankPool& rankPool;
  Progress& progress;
  std::uint64_t tasks = 0;
};

} // namespace

void takeProfiles(store::OpenRun& open, plan::Explain explain, Resources resources,
                  RankPool& rankPool, Progress& progress) {
  Profiler profiler(open, std::move(resources), rankPool, progress);
  for (const std::uint32_t head : headsOf(open.run()))
    profiler.explain(head, explain == plan::Explain::Everything);
}

} // namespace irfarm::farm
