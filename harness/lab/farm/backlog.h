#pragma once

#include "harness/judge/sampling.h"
#include "harness/lab/measure/task.h"

#include <functional>

namespace irfarm::farm {

/// The sampling that is known to be needed, in the order to do it. It grows as results come in.
///
/// Every shard gets one pair before any gets more, smallest size first, so that a timeout ends a
/// ladder early. Then all get three, and then their minimum, which spreads each case's samples over
/// time and leaves something for every case at a deadline. Within those stages the longest go
/// first.
///
/// Samples that write outside their own folders could disturb each other from different ranks, so
/// their tasks are `exclusive`. Until a workload's first pair has shown whether it does, the rest
/// of the workload waits.
class Backlog {
public:
  struct Shard {
    std::uint32_t caseIndex;
    std::uint32_t shard;
  };

  struct Needs {
    std::size_t cores;
    std::size_t gpus;
    bool exclusive; ///< Only one such task runs at a time, in the whole job.

    bool fitIn(Needs most) const {
      return cores <= most.cores && gpus <= most.gpus && (most.exclusive || !exclusive);
    }
    auto operator<=>(const Needs&) const = default;
  };

  struct Remaining {
    std::size_t casesDone = 0;
    std::size_t cases = 0;
    /// Of work on one rank, if no case turns out to need more than it is known to.
    std::optional<double> secondsLeft;
  };

  struct Setting {
    std::function<bool(model::Track)> fitsTwice; ///< In a node's memory.
    /// Whether it probably writes only into its private folders.
    std::function<bool(model::Track)> seemsPrivate;
    std::uint32_t severalCores = 1;
  };

  Backlog(const judge::Evidence& evidence, Setting setting);

  /// The next work that needs no more than `most`, without id, cores or GPUs. Within a stage it
  /// prefers the shard that a rank already `holds`.
  std::optional<measure::Task> peek(std::optional<Shard> holds, Needs most) const;
  /// Of what `peek` returned.
  Needs needsOf(const measure::Task& task) const { return states.at(task.track).needs; }
  /// Takes what `peek` returned.
  void take(const measure::Task& task);
  /// Call once the evidence holds whatever came of it. Rounds that are not there are queued again.
  void finish(const measure::Task& task, std::optional<double> secondsPerPair);

  bool hasQueued() const;
  bool isDone() const { return inFlight == 0 && !hasQueued(); }
  Remaining remaining() const;

private:
  struct Key {
    int stage;
    double order;
    model::Track track;
    std::uint32_t shard;
    std::uint32_t firstRound;

    auto operator<=>(const Key&) const = default;
  };
  using Queue = std::map<Key, std::uint32_t>; ///< To a number of rounds.
  struct State {
    Needs needs{};
    std::optional<judge::Goal> goal;
    int stage = 0;
    double order = 0;
    std::size_t roundsOut = 0; ///< Queued or in flight, over all shards.
    std::optional<double> secondsPerPair;
  };

  struct WorkloadState {
    std::optional<model::Track> first; ///< The one whose first pair the others wait for.
    bool hasSamples = false;
    bool writesOutside = false;
  };

  void plan(model::Track track);
  void planWorkload(std::uint32_t workload);
  void noteWorkload(model::Track track);
  Needs needsOf(model::Track track, const judge::Goal& goal) const;
  void dropQueued(model::Track track);
  void planAll();
  void dropAbandoned(model::Track failed);
  double orderOf(model::Track track, const State& state) const;
  Key keyOf(model::Track track, std::uint32_t shard, std::uint32_t firstRound) const;

  const judge::Evidence& evidence;
  Setting setting;
  std::vector<WorkloadState> workloads;
  std::map<model::Track, State> states;
  /// Apart, so that no rank searches through work that it cannot do.
  std::map<Needs, Queue> queues;
  std::map<model::Track, judge::Goal> forSums;
  std::size_t inFlight = 0;
};

} // namespace irfarm::farm
