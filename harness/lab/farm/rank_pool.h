#pragma once

#include "harness/base/support/stopping.h"
#include "harness/lab/farm/liveness.h"
#include "harness/lab/farm/progress.h"
#include "harness/lab/farm/worker.h"

namespace irfarm::farm {

/// All ranks as rank 0 sees them, itself included, and whether they should go on. However rank 0
/// ends, the others are told to stop.
class RankPool {
public:
  struct Answer {
    std::uint32_t rank;
    std::optional<Message> message; ///< Nothing if the rank has just been given up.
  };

  /// `started` is when the job began, which `deadline` counts from.
  RankPool(Channel& world, Worker& own, Progress& progress,
           std::chrono::steady_clock::time_point started, std::optional<double> deadline);
  RankPool(const RankPool&) = delete;
  RankPool& operator=(const RankPool&) = delete;
  ~RankPool();

  std::uint32_t size() const { return world.size(); }
  double elapsed() const;

  /// Sends a Setup or an Experiment to all, and waits for each Hello. A lost rank's allowance is
  /// empty but for its machine. Throws InputError or Stopped.
  std::vector<measure::NodeShare> tellAll(const Message& message);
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
    model::Machine machine;
    LocalProcess process;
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
