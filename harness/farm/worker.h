#pragma once

#include "harness/farm/messages.h"
#include "harness/farm/world.h"
#include "harness/measure/sampler.h"

#include <future>

namespace irfarm::farm {

/// Does one rank's work on another thread, so that the main one keeps answering messages.
class Worker {
public:
  /// `loadSuite` is called once, so a suite that is edited during a job changes nothing in it.
  Worker(measure::Workbench& bench, std::function<suite::Suite()> loadSuite)
      : bench(bench), loadSuite(std::move(loadSuite)) {}
  /// Gives up the work in flight, if there is any.
  ~Worker();

  /// Reads the suite and surveys the node. It answers with a Hello.
  void start();
  /// Takes a Recipe, a Task or an Order.
  void start(Message request);

  bool isBusy() const { return answer.valid(); }
  /// Waits that long, or until the answer is there.
  std::optional<Message> await(std::chrono::microseconds patience);

private:
  Hello introduce(const std::function<std::uint64_t()>& prepare);
  std::uint64_t load(const plan::Recipe& recipe);
  Built build(build::Order order);

  measure::Workbench& bench;
  std::function<suite::Suite()> loadSuite;
  suite::Suite suite;
  measure::Allowance allowance;
  bool hasSurveyedGpus = false;
  plan::Plan plan;
  std::optional<measure::Sampler> sampler;
  std::optional<build::Builder> builder;
  std::future<Message> answer;
};

/// The life of every rank but 0, from its first Hello to its Bye. Throws Stopped if rank 0 is
/// lost.
void serveCoordinator(World& world, Worker& worker);

} // namespace irfarm::farm
