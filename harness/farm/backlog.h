#pragma once

#include "harness/judge/sampling.h"
#include "harness/measure/task.h"

#include <functional>

namespace irfarm::farm {

/// The sampling that is known to be needed, in the order to do it. It grows as results come in.
///
/// Every shard gets one pair before any gets more, smallest size first, so that a timeout ends a
/// ladder early. Then all get three, and then their minimum, which spreads each case's samples over
/// time and leaves something for every case at a deadline. Within those stages the longest go
/// first.
class Backlog {
public:
  struct Shard {
    std::uint32_t caseIndex;
    std::uint32_t shard;
  };

  struct Outlook {
    std::size_t casesDone = 0;
    std::size_t cases = 0;
    /// Of work on one rank, if no case turns out to need more than it is known to.
    std::optional<double> secondsLeft;
  };

  Backlog(const judge::Evidence& evidence, std::function<bool(record::Track)> duetFits);

  /// The next work that `accepts`, without id, cores or GPUs. Within a stage it prefers the shard
  /// that a rank already `holds`.
  std::optional<measure::Task> peek(std::optional<Shard> holds,
                                    const std::function<bool(record::Track)>& accepts) const;
  /// Takes what `peek` returned.
  void take(const measure::Task& task);
  /// Call once the evidence holds whatever came of it. Rounds that are not there are queued again.
  void finish(const measure::Task& task, std::optional<double> secondsPerPair);

  bool isDone() const { return queue.empty() && inFlight == 0; }
  Outlook outlook() const;

private:
  struct Key {
    int stage;
    double order;
    record::Track track;
    std::uint32_t shard;
    std::uint32_t firstRound;

    auto operator<=>(const Key&) const = default;
  };
  struct State {
    std::optional<judge::Goal> goal;
    int stage = 0;
    double order = 0;
    std::size_t roundsOut = 0; ///< Queued or in flight, over all shards.
    std::optional<double> secondsPerPair;
  };

  void plan(record::Track track);
  void planAll();
  void dropAbandoned();
  double orderOf(record::Track track, const State& state) const;
  Key keyOf(record::Track track, std::uint32_t shard, std::uint32_t firstRound) const;

  const judge::Evidence& evidence;
  std::function<bool(record::Track)> duetFits;
  std::map<record::Track, State> states;
  std::map<Key, std::uint32_t> queue; ///< To a number of rounds.
  std::size_t inFlight = 0;
};

} // namespace irfarm::farm
