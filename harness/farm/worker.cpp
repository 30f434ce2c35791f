#include "harness/farm/worker.h"

#include "harness/farm/messages.h"
#include "harness/farm/stop_signal.h"
#include "harness/measure/gpus.h"

#include <thread>

namespace irfarm::farm {
namespace {

/// How soon a rank notices a message at worst. Each look takes a few microseconds from some core.
constexpr std::chrono::milliseconds longestPause(20);

} // namespace

Worker::~Worker() {
  if (isBusy())
    requestStop();
}

void Worker::start(measure::Task task) {
  result =
      std::async(std::launch::async, [this, task = std::move(task)] { return sampler.run(task); });
}

std::optional<measure::TaskResult> Worker::await(std::chrono::microseconds patience) {
  if (!isBusy())
    std::this_thread::sleep_for(patience);
  else if (result.wait_for(patience) == std::future_status::ready)
    return result.get();
  return std::nullopt;
}

measure::Allowance surveyFor(const plan::Plan& plan, measure::Workbench& bench) {
  measure::Allowance allowance = measure::surveyNode();
  if (plan::mayUseGpus(plan))
    measure::surveyGpus(bench, allowance);
  return allowance;
}

void serveCoordinator(World& world, measure::Workbench& bench,
                      const std::function<plan::Plan()>& loadPlan) {
  Hello hello;
  plan::Plan plan;
  try {
    plan = loadPlan();
    hello.allowance = surveyFor(plan, bench);
    hello.fingerprint = plan.run.header.fingerprint;
  } catch (const std::exception& error) {
    hello.error = error.what();
    hello.allowance.machine.host = measure::hostName();
  }
  world.send(0, pack(hello));

  Worker worker(plan, bench);
  Backoff backoff(longestPause);
  for (bool stopping = false; !stopping || worker.isBusy();) {
    if (const std::optional<World::Letter> letter = world.poll()) {
      const Message message = unpack(letter->bytes);
      stopping = std::holds_alternative<Stop>(message);
      if (stopping)
        requestStop();
      else
        worker.start(std::get<measure::Task>(message));
    } else if (auto result = worker.await(worker.isBusy() ? longestPause : backoff.next())) {
      world.send(0, pack(std::move(*result)));
      backoff = Backoff(longestPause);
    }
  }
  world.send(0, pack(Bye()));
}

} // namespace irfarm::farm
