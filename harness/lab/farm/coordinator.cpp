#include "harness/lab/farm/coordinator.h"

#include <fmt/format.h>

namespace irfarm::farm {
namespace {

/// Open MPI 5 follows SIGTERM with SIGKILL after 0.25 s, and the run should be published by then.
constexpr double lastResultsSeconds = 0.1;

/// Handing out work looks at every idle rank, so with many of them, several answers are read before
/// each hand-out.
constexpr std::size_t idleRanksPerAnswer = 16;

/// Rank 0 looks at its clock far more often than this, unless the job is suspended.
constexpr double longestGapSeconds = 60;

} // namespace

Coordinator::Coordinator(const plan::Experiment& experiment, store::OpenRun& open,
                         Resources resources, RankPool& rankPool, Progress& progress)
    : open(open), rankPool(rankPool), progress(progress), ranks(resources.nodeShares()),
      machines(ranks.size()), evidence(open.run()),
      dispatcher(experiment, evidence, std::move(resources)) {
  for (const model::Binary& binary : open.run().binaries)
    binaries.emplace(binary.subject, binary.path);
}

double Coordinator::workingSeconds() {
  const double now = rankPool.elapsed();
  if (const double gap = now - std::exchange(lastAwake, now); gap > longestGapSeconds)
    suspendedSeconds += gap;
  return now - suspendedSeconds;
}

std::optional<std::string> Coordinator::sample() {
  handOut();
  while (!dispatcher.isDone() && !rankPool.stopReason()) {
    workingSeconds();
    if (const double now = rankPool.elapsed(); progress.isDue(now)) {
      progress.show(now, dispatcher.remaining(), open.run().samples.size());
      for (const std::uint32_t rank : dispatcher.expireLeases(workingSeconds()))
        rankPool.giveUp(rank);
      handOut();
    }
    if (dispatcher.isStuck())
      rankPool.stopFor("the only ranks that could do the rest have gone silent");
    else if (receive() && !rankPool.stopReason())
      handOut();
  }
  if (dispatcher.isDone() && canRecord)
    return std::nullopt;

  rankPool.dismiss();
  for (const double limit = rankPool.elapsed() + lastResultsSeconds;
       !rankPool.isGone() && rankPool.elapsed() < limit;)
    receive();
  return dispatcher.isDone() && canRecord ? std::nullopt : rankPool.stopReason();
}

void Coordinator::handOut() {
  for (Dispatcher::Assignment& each : dispatcher.assign(workingSeconds()))
    rankPool.send(each.rank, std::move(each.task));
}

bool Coordinator::receive() {
  std::optional<RankPool::Answer> answer = rankPool.receive();
  if (!answer)
    return false;
  for (std::size_t more = dispatcher.idleCount() / idleRanksPerAnswer; answer;
       answer = more-- > 0 ? rankPool.poll() : std::nullopt) {
    if (answer->message)
      record(answer->rank, std::get<measure::TaskResult>(std::move(*answer->message)));
    else
      dispatcher.lose(answer->rank);
  }
  return true;
}

void Coordinator::record(std::uint32_t rank, measure::TaskResult result) {
  const model::Machine& machine = ranks[rank].machine;
  if (!result.fault.empty())
    rankPool.stopFor(rankPool.describe(rank) + ": " + result.fault);
  if (result.foundCoresTaken && !std::exchange(hasWaitedForCores, true))
    progress.say(rankPool.describe(rank) +
                 " is waiting for cores that another irfarm job is using");
  std::erase_if(result.binaries, [&](const model::Binary& binary) {
    return !binaries.emplace(binary.subject, binary.path).second;
  });
  std::size_t pairs = 0;
  for (const model::Sample& sample : result.samples) {
    pairs += sample.subject == sample.head;
    const model::Run& run = open.run();
    if (sample.isFatal())
      progress.say(fmt::format("{}, {}: {}", caseLabel(run, run.cases[sample.caseIndex]),
                               run.subjects[sample.subject].name, sample.failure.message));
  }
  try {
    // After a failed write the journal ends in a torn line, which only reopening it mends.
    if (canRecord) {
      const std::uint32_t index = machines[rank] ? *machines[rank] : open.add(machine);
      machines[rank] = index;
      for (model::Sample& sample : result.samples) {
        sample.rank = rank;
        sample.machine = index;
        sample.machineKey = machine.key;
      }
      open.add(result.binaries);
      open.add(std::move(result.samples));
    }
  } catch (const std::system_error& error) {
    canRecord = false;
    rankPool.stopFor(error.what());
  }
  evidence.update();
  dispatcher.complete(rank, pairs, result.samplingSeconds);
}

} // namespace irfarm::farm
