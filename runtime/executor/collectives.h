#pragma once

// Where the replicas of one process meet. The n-th collective that each replica starts belongs to
// round n. A round is judged only once every replica has arrived or ended, so its outcome does not
// depend on their timing, and no thread ever blocks here.

#include "runtime/graph/graph.h"
#include "runtime/npy/array.h"

#include <map>
#include <mutex>

namespace irfarm::runtime {

class Collectives {
  struct Round;

public:
  /// One replica's part in a round.
  class Seat;

  explicit Collectives(unsigned replicas) : members(replicas) {}

  unsigned replicas() const { return members.size(); }

  /// Calls `program` for each replica, each but the first in a thread of its own, and then throws
  /// the error of the first that failed by itself. Call it once.
  void runReplicas(const std::function<void(unsigned replica)>& program);

  /// Takes the replica's seat in its next round. `source` gives the element type and the shape.
  /// `gate` opens when the result can be had, or fails with the reason why not.
  std::shared_ptr<Seat> join(unsigned replica, const module::Transfer& transfer, Array source,
                             std::string_view place, graph::Gate gate);

  /// Gives a replica's result, once its gate has opened.
  class Result {
  public:
    /// They last as long as this object.
    std::span<const std::uint8_t> bytes();

  private:
    friend class Collectives;
    std::shared_ptr<Round> round;
    unsigned replica = 0;
    std::vector<std::uint8_t> share;
  };

private:
  enum class Status : std::uint8_t { Running, Returned, Failed };
  struct Member {
    std::uint64_t started = 0;
    Status status = Status::Running;
  };

  void leave(unsigned replica, Status status);
  /// Opens the round's gates and returns true, if nobody else will arrive.
  bool settle(Round& round);
  std::exception_ptr judge(const Round& round) const;

  std::mutex mutex;
  std::vector<Member> members;
  std::map<std::uint64_t, std::shared_ptr<Round>> rounds; ///< Those that are not settled.
};

/// The replica arrives when this is destroyed, so a command that never runs strands no peer.
class Collectives::Seat {
public:
  Seat(Collectives& collectives, std::shared_ptr<Round> round, unsigned replica)
      : collectives(collectives), round(std::move(round)), replica(replica) {}
  Seat(const Seat&) = delete;
  ~Seat();

  /// `fetch` fills in the replica's tensor. Without that, the round fails.
  void contribute(const std::function<void(std::span<std::uint8_t>)>& fetch);
  Result result() const;

private:
  Collectives& collectives;
  std::shared_ptr<Round> round;
  unsigned replica;
};

/// In the dialect's spelling.
std::string_view nameOf(module::TransferKind kind);

} // namespace irfarm::runtime
