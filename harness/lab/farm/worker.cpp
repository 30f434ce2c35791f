#include "harness/lab/farm/worker.h"

#include "harness/base/support/error.h"
#include "harness/base/support/stopping.h"
#include "harness/lab/farm/liveness.h"
#include "harness/lab/farm/stop_signal.h"
#include "harness/lab/measure/core_claim.h"
#include "harness/lab/measure/gpus.h"
#include "harness/lab/probe/real_tool.h"

#include <fmt/format.h>
#include <thread>

namespace irfarm::farm {
namespace {

/// How soon a rank notices a message at worst. Each look takes a few microseconds from some core.
constexpr std::chrono::milliseconds noticePause(20);

} // namespace

Worker::~Worker() {
  if (isBusy())
    requestStop();
}

void Worker::start(Message request) {
  answer =
      std::async(std::launch::async, [this, request = std::move(request)]() mutable -> Message {
        if (const auto* task = std::get_if<measure::Task>(&request))
          return sampler->run(*task);
        if (const auto* assignment = std::get_if<probe::Assignment>(&request))
          return probe::carryOut(*assignment, experiment, workspace, nodeShare);
        if (const auto* order = std::get_if<build::Order>(&request))
          return build(*order);
        try {
          if (const auto* setup = std::get_if<Setup>(&request))
            survey(*setup);
          else
            load(std::get<plan::Experiment>(std::move(request)));
          return Hello{nodeShare, "", ownProcess()};
        } catch (const std::exception& error) {
          return Hello{{.machine = {measure::hostName()}}, error.what(), ownProcess()};
        }
      });
}

std::optional<Message> Worker::await(std::chrono::microseconds patience) {
  if (!isBusy())
    std::this_thread::sleep_for(patience);
  else if (answer.wait_for(patience) == std::future_status::ready)
    return answer.get();
  return std::nullopt;
}

void Worker::survey(const Setup& setup) {
  settings = setup;
  for (const auto& [name, value] : setup.variables)
    secrets::addVariable(name, value);
  if (nodeShare.cores.empty())
    nodeShare = measure::surveyNode();
  if (setup.wantsGpus)
    measure::surveyGpus(workspace, nodeShare);
}

void Worker::load(plan::Experiment next) {
  sampler.reset();
  experiment = std::move(next);
  sampler.emplace(experiment, workspace, nodeShare);
  const auto require = [](const fs::path& path, std::string_view kind, std::string_view setting) {
    if (!fs::exists(path))
      throw InputError(
          fmt::format("it cannot see {} {}; {} must be on a file system that all ranks share", kind,
                      path.string(), setting));
  };
  require(experiment.folder, "the folder", "the suite");
  for (const std::optional<suite::InputFile>& file : experiment.files)
    if (file)
      require(file->path, "the input", "a workload's files");
  for (std::size_t index = 0; index < experiment.subjects.size(); ++index)
    if (!experiment.run.subjects[index].buildKey.empty())
      require(experiment.subjects[index].prefix, "the build in", "[build] cache");
}

Built Worker::build(build::Order order) {
  try {
    if (!builder)
      builder.emplace(suite::Suite{.folder = settings.folder, .build = settings.build});
    const measure::CoreClaim claim(nodeShare, order.cores, workspace.cancellation(),
                                   std::numeric_limits<double>::infinity());
    order.cores = claim.cores();
    return {builder->build(order, workspace.runner(0).launcher, workspace.cancellation())};
  } catch (const std::exception& error) {
    return {.fault = error.what()};
  }
}

void serveCoordinator(World& world, Worker& worker) {
  Backoff backoff(noticePause);
  for (bool stopping = false; !stopping || worker.isBusy();) {
    if (const std::optional<World::Received> received = world.poll()) {
      Message message = unpack(received->bytes);
      stopping = std::holds_alternative<Stop>(message);
      if (stopping)
        requestStop();
      else
        worker.start(std::move(message));
    } else if (const auto answer = worker.await(worker.isBusy() ? noticePause : backoff.next())) {
      world.send(0, pack(*answer));
      backoff = Backoff(noticePause);
    } else if (world.isOrphaned()) {
      noteInterruption();
      throw Stopped("rank " + std::to_string(world.rank()) + " has lost rank 0, and ends");
    }
  }
  world.send(0, pack(Bye()));
}

} // namespace irfarm::farm
