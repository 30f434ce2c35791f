#include "harness/farm/coordinator.h"

#include <fmt/format.h>

namespace irfarm::farm {
namespace {

/// Open MPI 5 follows SIGTERM with SIGKILL after 0.25 s, and the run should be published by then.
constexpr double lastResultsSeconds = 0.1;

/// A hand-out looks at every idle rank. While answers queue up, one serves for several.
constexpr std::size_t idleRanksPerAnswer = 16;

/// Rank 0 looks at its clock far more often than this, unless the job is suspended.
constexpr double longestGapSeconds = 60;

} // namespace

Coordinator::Coordinator(const plan::Plan& plan, store::OpenRun& open, Resources resources,
                         Crew& crew, Progress& progress)
    : open(open), crew(crew), progress(progress), ranks(resources.allowances()),
      machines(ranks.size()), evidence(open.run()),
      dispatcher(plan, evidence, std::move(resources)) {
  for (const record::Binary& binary : open.run().binaries)
    binaries.emplace(binary.subject, binary.path);
}

double Coordinator::workingSeconds() {
  const double now = crew.elapsed();
  if (const double gap = now - std::exchange(lastAwake, now); gap > longestGapSeconds)
    suspendedSeconds += gap;
  return now - suspendedSeconds;
}

std::optional<std::string> Coordinator::sample() {
  handOut();
  while (!dispatcher.isDone() && !crew.stopReason()) {
    workingSeconds();
    if (const double now = crew.elapsed(); progress.isDue(now)) {
      progress.show(now, dispatcher.outlook(), open.run().samples.size());
      for (const std::uint32_t rank : dispatcher.expireLeases(workingSeconds()))
        crew.giveUp(rank);
      handOut();
    }
    if (dispatcher.isStuck())
      crew.stopFor("the only ranks that could do the rest have gone silent");
    else if (receive() && !crew.stopReason())
      handOut();
  }
  if (dispatcher.isDone() && canRecord)
    return std::nullopt;

  crew.dismiss();
  for (const double limit = crew.elapsed() + lastResultsSeconds;
       !crew.isGone() && crew.elapsed() < limit;)
    receive();
  return dispatcher.isDone() && canRecord ? std::nullopt : crew.stopReason();
}

void Coordinator::handOut() {
  for (Dispatcher::Assignment& each : dispatcher.assign(workingSeconds()))
    crew.send(each.rank, std::move(each.task));
}

bool Coordinator::receive() {
  std::optional<Crew::Answer> answer = crew.receive();
  if (!answer)
    return false;
  for (std::size_t more = dispatcher.idleCount() / idleRanksPerAnswer; answer;
       answer = more-- > 0 ? crew.poll() : std::nullopt) {
    if (answer->message)
      record(answer->rank, std::get<measure::TaskResult>(std::move(*answer->message)));
    else
      dispatcher.lose(answer->rank);
  }
  return true;
}

void Coordinator::record(std::uint32_t rank, measure::TaskResult result) {
  const record::Machine& machine = ranks[rank].machine;
  if (!result.fault.empty())
    crew.stopFor(crew.describe(rank) + ": " + result.fault);
  if (result.foundCoresTaken && !std::exchange(hasWaitedForCores, true))
    progress.say(crew.describe(rank) + " is waiting for cores that another irfarm job is using");
  std::erase_if(result.binaries, [&](const record::Binary& binary) {
    return !binaries.emplace(binary.subject, binary.path).second;
  });
  std::size_t pairs = 0;
  for (const record::Sample& sample : result.samples) {
    pairs += sample.subject == sample.head;
    const record::Run& run = open.run();
    if (sample.status != record::Status::Ok && !sample.isRetried)
      progress.say(fmt::format("{}, {}: {}", caseLabel(run, run.cases[sample.caseIndex]),
                               run.subjects[sample.subject].name, sample.failure.message));
  }
  try {
    // After a failed write the journal ends in a torn line, which only reopening it mends.
    if (canRecord) {
      const std::uint32_t index = machines[rank] ? *machines[rank] : open.add(machine);
      machines[rank] = index;
      for (record::Sample& sample : result.samples) {
        sample.rank = rank;
        sample.machine = index;
        sample.machineKey = machine.key;
      }
      open.add(result.binaries);
      open.add(std::move(result.samples));
    }
  } catch (const std::system_error& error) {
    canRecord = false;
    crew.stopFor(error.what());
  }
  evidence.update();
  dispatcher.complete(rank, pairs, result.samplingSeconds);
}

} // namespace irfarm::farm
