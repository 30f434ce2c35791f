#pragma once

#include "harness/lab/farm/messages.h"
#include "harness/lab/farm/world.h"
#include "harness/lab/measure/sampler.h"

#include <future>

namespace irfarm::farm {

/// Does one rank's work on another thread, so that the main one keeps answering messages.
class Worker {
public:
  explicit Worker(measure::Workspace& workspace) : workspace(workspace) {}
  /// Gives up the work in flight, if there is any.
  ~Worker();

  /// Takes a Setup, an Experiment, a Task, an Assignment or an Order.
  void start(Message request);

  bool isBusy() const { return answer.valid(); }
  /// Waits that long, or until the answer is there.
  std::optional<Message> await(std::chrono::microseconds patience);

private:
  void survey(const Setup& setup);
  void load(plan::Experiment next);
  Built build(build::Order order);

  measure::Workspace& workspace;
  Setup settings;
  measure::NodeShare nodeShare;

  plan::Experiment experiment;
  std::optional<measure::Sampler> sampler;
  std::optional<build::Builder> builder;
  std::future<Message> answer;
};

/// The life of every rank but 0, up to its Bye. Throws Stopped if rank 0 is
/// lost.
void serveCoordinator(World& world, Worker& worker);

} // namespace irfarm::farm
