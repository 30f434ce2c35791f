#include "harness/lab/farm/rank_pool.h"

#include "harness/base/support/error.h"
#include "harness/lab/farm/stop_signal.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::farm {

using namespace std::chrono_literals;

namespace {

/// A rank that has finished waits this long at worst to be heard, which is 1% of a short task.
constexpr auto longestPause = 2ms;
constexpr auto lonePause = 50ms;

constexpr double goodbyeSeconds = 60;
constexpr double silenceCheckSeconds = 0.5;

} // namespace

RankPool::RankPool(Channel& world, Worker& own, Progress& progress,
                   std::chrono::steady_clock::time_point started, std::optional<double> deadline)
    : world(world), own(own), progress(progress), started(started), deadline(deadline),
      members(world.size()), remaining(world.size() - 1) {}

RankPool::~RankPool() {
  try {
    dismiss();
    for (const double limit = elapsed() + goodbyeSeconds; !isGone() && elapsed() < limit;)
      receive();
  } catch (const std::exception& error) {
    progress.say(error.what());
  }
  for (std::uint32_t rank = 1; rank < size(); ++rank)
    if (!members[rank].hasLeft)
      world.abandon(rank, "");
}

double RankPool::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

std::vector<measure::NodeShare> RankPool::tellAll(const Message& message) {
  own.start(message);
  const std::string bytes = size() > 1 ? pack(message) : "";
  for (std::uint32_t rank = 1; rank < size(); ++rank)
    if (!isLost(rank))
      world.send(rank, bytes);

  std::vector<std::optional<Hello>> hellos(size());
  const auto isSettled = [&](std::uint32_t rank) { return hellos[rank] || isLost(rank); };
  for (std::uint32_t next = 0; next < size();) {
    if (isSettled(next)) {
      ++next;
    } else if (std::optional<Answer> answer = receive(); answer && answer->message) {
      const Hello& hello = hellos[answer->rank].emplace(std::get<Hello>(*answer->message));
      members[answer->rank].process = LocalProcess(hello.process);
    } else if (stopSignal() != 0) {
      throwIfStopped();
    }
  }

  std::vector<measure::NodeShare> nodeShares;
  for (std::uint32_t rank = 0; rank < size(); ++rank) {
    if (isLost(rank)) {
      nodeShares.push_back({.machine = members[rank].machine});
      continue;
    }
    Hello& hello = *hellos[rank];
    members[rank].machine = hello.nodeShare.machine;
    if (!hello.error.empty()) {
      if (stopSignal() != 0)
        throwIfStopped();
      throw InputError(rank == 0 ? hello.error : describe(rank) + ": " + hello.error);
    }
    nodeShares.push_back(std::move(hello.nodeShare));
  }
  return nodeShares;
}

void RankPool::send(std::uint32_t rank, Message request) {
  if (rank == 0)
    own.start(std::move(request));
  else if (!isLost(rank))
    world.send(rank, pack(request));
}

std::optional<RankPool::Answer> RankPool::poll() {
  if (std::optional<Message> done = own.await(0us))
    return Answer{0, std::move(done)};
  return pollOthers();
}

std::optional<RankPool::Answer> RankPool::receive() {
  if (std::optional<Answer> answer = poll())
    return answer;
  // Silence is checked only after all messages are read, since rank 0 may itself have been too busy
  // to hear them.
  if (const std::optional<std::uint32_t> silent = findSilent()) {
    giveUp(*silent);
    return Answer{*silent};
  }
  if (std::optional<Message> done = own.await(remaining > 0 ? longestPause : lonePause))
    return Answer{0, std::move(done)};
  return std::nullopt;
}

std::optional<RankPool::Answer> RankPool::pollOthers() {
  while (const std::optional<Channel::Received> received = world.poll()) {
    Member& member = members[received->from];
    if (member.isLost)
      continue;
    Message message = unpack(received->bytes);
    if (std::holds_alternative<Bye>(message)) {
      member.hasLeft = true;
      --remaining;
    } else {
      return Answer{received->from, std::move(message)};
    }
  }
  return std::nullopt;
}

std::optional<std::uint32_t> RankPool::findSilent() {
  const double now = elapsed();
  if (now < nextSilenceCheck)
    return std::nullopt;
  for (std::uint32_t rank = 1; rank < size(); ++rank)
    if (const Member& member = members[rank];
        !member.isLost && !member.hasLeft && (member.process.isDead() || world.isSilent(rank)))
      return rank;
  nextSilenceCheck = now + silenceCheckSeconds;
  return std::nullopt;
}

void RankPool::giveUp(std::uint32_t rank) {
  if (isLost(rank) || members[rank].hasLeft)
    return;
  // If it is only slow, it must not go on using cores that others now get.
  world.abandon(rank, pack(Stop()));
  members[rank].isLost = true;
  --remaining;
  progress.say(describe(rank) +
               (members[rank].process.isDead() ? " has died" : " has gone silent") +
               "; others take its work");
}

bool RankPool::hasLostAny() const { return std::ranges::any_of(members, &Member::isLost); }

std::string RankPool::describe(std::uint32_t rank) const {
  const std::string& host = members[rank].machine.host;
  return fmt::format("rank {}{}", rank, host.empty() ? "" : " on " + host);
}

void RankPool::stopFor(std::string why) {
  // A signal reaches every rank, and the first sign of it may be a task that one gave up.
  if (!reason)
    reason = stopSignal() != 0 ? "a signal asked it to" : std::move(why);
}

const std::optional<std::string>& RankPool::stopReason() {
  if (stopSignal() != 0 || (deadline && elapsed() >= *deadline))
    stopFor("it reached its deadline");
  return reason;
}

void RankPool::throwIfStopped() {
  if (stopReason())
    throw Stopped("stopped early: " + *reason);
}

void RankPool::dismiss() {
  if (std::exchange(dismissed, true))
    return;
  // After a signal, a deadline or a lost rank, a requeued job can go on. After a full disk it
  // cannot.
  if (reason && (stopSignal() != 0 || (deadline && elapsed() >= *deadline) || hasLostAny()))
    noteInterruption();
  for (std::uint32_t rank = 1; rank < size(); ++rank)
    send(rank, Stop());
  requestStop();
}

} // namespace irfarm::farm
