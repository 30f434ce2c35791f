#include "harness/farm/worker.h"

#include "harness/farm/crew.h"
#include "harness/farm/stop_signal.h"
#include "harness/measure/core_claim.h"
#include "harness/measure/gpus.h"
#include "harness/support/error.h"
#include "harness/support/hash.h"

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

void Worker::start() {
  answer = std::async(std::launch::async, [this]() -> Message {
    return introduce([&] {
      suite = loadSuite();
      allowance = measure::surveyNode();
      return hashBytes(suite.text);
    });
  });
}

void Worker::start(Message request) {
  answer = std::async(std::launch::async, [this, request = std::move(request)]() -> Message {
    if (const auto* task = std::get_if<measure::Task>(&request))
      return sampler->run(*task);
    if (const auto* order = std::get_if<build::Order>(&request))
      return build(*order);
    return introduce([&] { return load(std::get<plan::Recipe>(request)); });
  });
}

std::optional<Message> Worker::await(std::chrono::microseconds patience) {
  if (!isBusy())
    std::this_thread::sleep_for(patience);
  else if (answer.wait_for(patience) == std::future_status::ready)
    return answer.get();
  return std::nullopt;
}

Hello Worker::introduce(const std::function<std::uint64_t()>& prepare) {
  Hello hello{.process = ownProcess()};
  try {
    hello.fingerprint = prepare();
    hello.allowance = allowance;
  } catch (const std::exception& error) {
    hello.error = error.what();
    hello.allowance.machine.host = measure::hostName();
  }
  return hello;
}

std::uint64_t Worker::load(const plan::Recipe& recipe) {
  sampler.reset();
  plan = plan::makePlan(suite, recipe);
  sampler.emplace(plan, bench, allowance);
  for (const plan::Install& install : recipe.installs)
    if (install.subject.isBuilt() && !fs::exists(install.prefix))
      throw InputError("it cannot see the build in " + install.prefix +
                       "; [build] cache must be on a file system that all ranks share");
  if (plan::mayUseGpus(plan) && !std::exchange(hasSurveyedGpus, true))
    measure::surveyGpus(bench, allowance);
  return plan.run.header.fingerprint;
}

Built Worker::build(build::Order order) {
  try {
    if (!builder)
      builder.emplace(suite);
    const measure::CoreClaim claim(allowance, order.cores, bench.cancellation(),
                                   std::numeric_limits<double>::infinity());
    order.cores = claim.cores();
    return {builder->build(order, bench.lane(0).launcher, bench.cancellation())};
  } catch (const std::exception& error) {
    return {.fault = error.what()};
  }
}

void serveCoordinator(World& world, Worker& worker) {
  worker.start();
  Backoff backoff(longestPause);
  for (bool stopping = false; !stopping || worker.isBusy();) {
    if (const std::optional<World::Letter> letter = world.poll()) {
      Message message = unpack(letter->bytes);
      stopping = std::holds_alternative<Stop>(message);
      if (stopping)
        requestStop();
      else
        worker.start(std::move(message));
    } else if (const auto answer = worker.await(worker.isBusy() ? longestPause : backoff.next())) {
      world.send(0, pack(*answer));
      backoff = Backoff(longestPause);
    } else if (world.isOrphaned()) {
      noteInterruption();
      throw Stopped("rank " + std::to_string(world.rank()) + " has lost rank 0, and ends");
    }
  }
  world.send(0, pack(Bye()));
}

} // namespace irfarm::farm
