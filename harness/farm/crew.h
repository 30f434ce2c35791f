#pragma once

#include "harness/farm/liveness.h"
#include "harness/farm/progress.h"
#include "harness/farm/worker.h"

namespace irfarm::farm {

/// The job ended before what was asked of it was done.
class Stopped : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// All ranks as rank 0 sees them, itself included, and whether they should go on. However rank 0
/// ends, the others are told to stop.
class Crew {
public:
  struct Answer {
    std::uint32_t rank;
    std::optional<Message> message; ///< Nothing if the rank has just been given up.
  };

  /// `started` is when the job began, which `deadline` counts from.
  Crew(Channel& world, Worker& own, Progress& progress,
       std::chrono::steady_clock::time_point started, std::optional<double> deadline);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  std::uint32_t size() const { return world.size(); }
  double elapsed() const;

  /// Waits for each rank's Hello, which must carry `fingerprint`. A lost rank's allowance is empty
  /// but for its machine. Throws InputError or Stopped.
  std::vector<measure::Allowance> greet(std::uint64_t fingerprint);

  void send(std::uint32_t rank, Message request);
  /// One that has come.
  std::optional<Answer> poll();
  /// Waits a moment for one.
  std::optional<Answer> receive();

  /// Nothing that it sends is heard from now on.
  void giveUp(std::uint32_t rank);
  bool isLost(std::uint32_t rank) const { return members[rank].isLost; }
  bool hasLostAny() const;
  /// "rank 3 on node7"
  std::string describe(std::uint32_t rank) const;

  void stopFor(std::string reason);
  /// Why the job must end, if it must: a fault, its deadline or a signal.
  const std::optional<std::string>& stopReason();
  void throwIfStopped();

  /// Each gives up its work in flight, and sends what it finished.
  void dismiss();
  bool isGone() const { return remaining == 0 && !own.isBusy(); }

private:
  struct Member {
    record::Machine machine;
    Neighbour process;
    bool isLost = false;
    bool hasLeft = false;
  };

  std::optional<Answer> pollOthers();
  std::optional<std::uint32_t> findSilent();

  Channel& world;
  Worker& own;
  Progress& progress;
  std::chrono::steady_clock::time_point started;
  std::optional<double> deadline;
  double nextSilenceCheck = 0;
  std::vector<Member> members;
  std::size_t remaining; ///< The other ranks that have neither left nor been lost.
  std::optional<std::string> reason;
  bool dismissed = false;
};

} // namespace irfarm::farm
