#pragma once

#include "harness/farm/dispatcher.h"
#include "harness/farm/messages.h"
#include "harness/farm/progress.h"
#include "harness/farm/worker.h"
#include "harness/store/store.h"

namespace irfarm::farm {

/// The other ranks, as rank 0 sees them. However rank 0 ends, they are told to stop.
class Crew {
public:
  explicit Crew(World& world) : world(world), remaining(world.size() - 1) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// Waits for every Hello. Element 0 is left empty.
  std::vector<Hello> greet();

  void send(std::uint32_t rank, const measure::Task& task) { world.send(rank, pack(task)); }
  /// A result that has come, with its rank.
  std::optional<std::pair<std::uint32_t, measure::TaskResult>> poll();

  /// Each gives up its pair in flight, and sends those that it finished.
  void dismiss();
  bool isGone() const { return remaining == 0; }

private:
  World& world;
  std::size_t remaining;
  bool dismissed = false;
};

/// Rank 0: hands out tasks, its own included, and records what comes back.
class Coordinator {
public:
  Coordinator(const plan::Plan& plan, store::OpenRun& open, Resources resources, Crew& crew,
              measure::Workbench& bench, Progress& progress);

  /// Samples until every case is settled, and returns nothing, or until it must stop, and returns
  /// why. `elapsed` gives the seconds since the job began.
  std::optional<std::string> sample(const std::function<double()>& elapsed,
                                    std::optional<double> deadline);

private:
  void handOut(double now);
  /// Waits a moment for one result, and records it. False if none came.
  bool receive();
  void record(std::uint32_t rank, measure::TaskResult result);
  void stopFor(std::string reason);

  store::OpenRun& open;
  Crew& crew;
  Progress& progress;
  std::vector<measure::Allowance> ranks;
  judge::Evidence evidence;
  Dispatcher dispatcher;
  Worker worker;
  std::chrono::microseconds pause;
  std::optional<std::string> stopReason;
  bool canRecord = true;
};

} // namespace irfarm::farm
