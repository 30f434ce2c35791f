#include "harness/farm/coordinator.h"

#include "harness/farm/stop_signal.h"

#include <fmt/format.h>
#include <thread>

namespace irfarm::farm {

using namespace std::chrono_literals;

namespace {

/// A rank that has finished waits this long at worst to be heard, which is 1% of a short task.
constexpr auto longestPause = 2ms;

/// mpirun follows SIGTERM with SIGKILL after a second, and the run must be published by then.
constexpr double lastResultsSeconds = 0.4;
constexpr auto farewellPatience = 60s;

} // namespace

Crew::~Crew() {
  try {
    dismiss();
    const auto limit = std::chrono::steady_clock::now() + farewellPatience;
    while (!isGone() && std::chrono::steady_clock::now() < limit)
      if (!poll())
        std::this_thread::sleep_for(longestPause);
  } catch (const std::exception&) {
    world.abandon();
  }
  if (!isGone())
    world.abandon();
}

std::vector<Hello> Crew::greet() {
  std::vector<Hello> hellos(world.size());
  for (std::size_t awaited = remaining; awaited > 0;) {
    if (const std::optional<World::Letter> letter = world.poll()) {
      hellos[letter->from] = std::get<Hello>(unpack(letter->bytes));
      --awaited;
    } else {
      std::this_thread::sleep_for(longestPause);
    }
  }
  return hellos;
}

std::optional<std::pair<std::uint32_t, measure::TaskResult>> Crew::poll() {
  while (const std::optional<World::Letter> letter = world.poll()) {
    Message message = unpack(letter->bytes);
    if (auto* result = std::get_if<measure::TaskResult>(&message))
      return std::pair(letter->from, std::move(*result));
    remaining -= std::holds_alternative<Bye>(message);
  }
  return std::nullopt;
}

void Crew::dismiss() {
  if (!std::exchange(dismissed, true))
    for (std::uint32_t rank = 1; rank < world.size(); ++rank)
      world.send(rank, pack(Stop()));
}

Coordinator::Coordinator(const plan::Plan& plan, store::OpenRun& open, Resources resources,
                         Crew& crew, measure::Workbench& bench, Progress& progress)
    : open(open), crew(crew), progress(progress), ranks(resources.allowances()),
      evidence(open.run()), dispatcher(plan, evidence, std::move(resources)), worker(plan, bench),
      pause(crew.isGone() ? 50ms : longestPause) {}

std::optional<std::string> Coordinator::sample(const std::function<double()>& elapsed,
                                               std::optional<double> deadline) {
  handOut(elapsed());
  while (!dispatcher.isDone() && !stopReason) {
    const double now = elapsed();
    if (progress.isDue(now)) {
      progress.show(now, dispatcher.outlook(), open.run().samples.size());
      for (const std::uint32_t rank : dispatcher.expireLeases(now))
        progress.say(fmt::format("rank {} on {} has gone silent; others take its work", rank,
                                 ranks[rank].machine.host));
      handOut(now);
    }
    if (dispatcher.isStuck())
      stopFor("the only ranks that could do the rest have gone silent");
    else if (deadline && now >= *deadline)
      stopFor("it reached its deadline");
    else if (stopSignal() != 0)
      stopFor("");
    else if (receive() && !stopReason)
      handOut(elapsed());
  }

  crew.dismiss();
  requestStop();
  for (const double limit = elapsed() + lastResultsSeconds;
       stopReason && (worker.isBusy() || !crew.isGone()) && elapsed() < limit;)
    receive();
  return dispatcher.isDone() ? std::nullopt : stopReason;
}

void Coordinator::handOut(double now) {
  for (Dispatcher::Assignment& each : dispatcher.assign(now)) {
    if (each.rank == 0)
      worker.start(std::move(each.task));
    else
      crew.send(each.rank, each.task);
  }
}

bool Coordinator::receive() {
  if (auto done = worker.await(0us))
    record(0, std::move(*done));
  else if (auto remote = crew.poll())
    record(remote->first, std::move(remote->second));
  else if (auto local = worker.await(pause))
    record(0, std::move(*local));
  else
    return false;
  return true;
}

void Coordinator::record(std::uint32_t rank, measure::TaskResult result) {
  const record::Machine& machine = ranks[rank].machine;
  if (!result.fault.empty())
    stopFor(fmt::format("rank {} on {}: {}", rank, machine.host, result.fault));
  // A rank whose lease expired may bring what another has done since.
  std::erase_if(result.samples, [&](const record::Sample& sample) {
    return evidence.has(sample.track(), sample.mode, sample.round, sample.shard);
  });
  std::size_t pairs = 0;
  for (const record::Sample& sample : result.samples) {
    pairs += sample.subject == sample.head;
    const record::Run& run = open.run();
    if (sample.status != record::Status::Ok)
      progress.say(fmt::format("{}, {}: {}", caseLabel(run, run.cases[sample.caseIndex]),
                               run.subjects[sample.subject].name, sample.failure.message));
  }
  try {
    // After a failed write the journal ends in a torn line, which only reopening it mends.
    if (canRecord) {
      const std::uint32_t index = open.add(machine);
      for (record::Sample& sample : result.samples) {
        sample.rank = rank;
        sample.machine = index;
        sample.machineKey = machine.key;
      }
      open.add(std::move(result.samples));
    }
  } catch (const std::system_error& error) {
    canRecord = false;
    stopFor(error.what());
  }
  evidence.update();
  dispatcher.complete(rank, pairs, result.samplingSeconds);
}

void Coordinator::stopFor(std::string reason) {
  // A signal reaches every rank, and the first sign of it may be a task that one gave up.
  if (stopSignal() != 0)
    reason = "a signal asked it to";
  if (!stopReason)
    stopReason = std::move(reason);
}

} // namespace irfarm::farm
