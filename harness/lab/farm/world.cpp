#include "harness/lab/farm/world.h"

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/lab/farm/cipher.h"
#include "harness/lab/farm/liveness.h"
#include "harness/lab/farm/mpi_link.h"
#include "harness/lab/farm/placement.h"

#include <algorithm>
#include <cstdio>
#include <deque>
#include <fmt/format.h>
#include <map>
#include <thread>
#include <unistd.h>

namespace irfarm::farm {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Starting thousands of ranks takes longer than any answer should.
constexpr int silencesToStart = 5;

/// Rank 0 and each other rank first exchange a `Key`. Rank 0's last message is `Finalize` or
/// `Abort`, with the exit status.
enum Tag { Data, Pulse, Finalize, Abort, Key };

/// MPI waits for ever for a dead rank, in its start and in its end.
Ticker exitAfter(Seconds limit, int status, const char* message) {
  return {limit, [=] {
            std::fputs(message, stderr);
            ::_exit(status);
          }};
}

/// What outlives each World. All but the constructor need `mutex`.
struct Session {
  explicit Session(Seconds silence)
      : silence(silence), interval(std::min<Seconds>(silence / 8, 2s)), heard(link.size()) {
    if (link.rank() != 0)
      link.send({0, Key, cipher.publicKey()});
    pulses.emplace(interval, [this] {
      const std::lock_guard lock(mutex);
      if (link.rank() != 0)
        link.send({0, Pulse});
      takeIn();
    });
  }

  void send(std::uint32_t peer, std::string bytes) {
    if (cipher.knows(peer))
      link.send({peer, Data, cipher.seal(peer, bytes)});
    else
      awaitingKey[peer].push_back(std::move(bytes));
  }

  void meet(std::uint32_t peer, const std::string& key) {
    cipher.meet(peer, key);
    if (link.rank() == 0)
      link.send({peer, Key, cipher.publicKey()});
    for (std::string& bytes : std::exchange(awaitingKey[peer], {}))
      send(peer, std::move(bytes));
  }

  void takeIn() {
    // A job that was suspended as a whole must not find all its ranks silent.
    const Clock::time_point now = Clock::now();
    awake += std::min<Seconds>(now - std::exchange(lastLook, now), 2 * interval);
    while (std::optional<MpiLink::Packet> packet = link.receive()) {
      heard[packet->peer] = awake;
      if (const auto lost = abandoned.find(packet->peer);
          lost != abandoned.end() && !lost->second.empty())
        send(packet->peer, std::exchange(lost->second, ""));
      // What cannot be opened is left empty, which its reader refuses.
      if (packet->tag == Data)
        inbox.push_back({packet->peer, cipher.open(packet->peer, packet->bytes).value_or("")});
      else if (packet->tag == Key)
        meet(packet->peer, packet->bytes);
      else if (packet->tag != Pulse)
        lastMessage = std::move(packet);
      else if (link.rank() == 0)
        link.send({packet->peer, Pulse});
    }
  }

  bool isSilent(std::uint32_t rank) const { return awake - heard[rank] > silence; }
  bool isOrphaned() const { return lastMessage || isSilent(0); }

  void flush(Seconds patience) {
    for (const auto limit = Clock::now() + patience; !link.flush() && Clock::now() < limit;)
      std::this_thread::sleep_for(1ms);
  }

  MpiLink link;
  Cipher cipher;
  std::map<std::uint32_t, std::vector<std::string>> awaitingKey;
  Seconds silence;
  Seconds interval;
  Seconds awake{0};
  Clock::time_point lastLook = Clock::now();
  std::vector<Seconds> heard; ///< Of each rank, as `awake` was then.
  std::deque<Channel::Received> inbox;
  std::map<std::uint32_t, std::string> abandoned; ///< With the message that each is still to get.
  std::optional<MpiLink::Packet> lastMessage;
  std::mutex mutex;
  std::optional<Ticker> pulses;
};

/// Empty without MPI.
std::optional<Session> session;

void sendLastMessage(int status) {
  session->pulses.reset();
  const Tag word = session->abandoned.empty() ? Finalize : Abort;
  for (std::uint32_t rank = 1; rank < session->link.size(); ++rank)
    if (!session->abandoned.contains(rank))
      session->link.send({rank, word, std::to_string(status)});
  session->flush(word == Abort ? 200ms : session->silence);
  session->lastMessage = {0, word, std::to_string(status)};
}

void awaitLastMessage(World& world) {
  for (Backoff backoff(20ms); !world.isOrphaned(); world.poll())
    std::this_thread::sleep_for(backoff.next());
  session->pulses.reset();
}

} // namespace

bool World::isLaunched() { return ownPlacement().offersMpi; }

std::string World::library() { return MpiLink::library(); }

bool World::isOpenMpi() { return library().starts_with("Open MPI"); }

bool World::fits(const std::string& mpirun) {
  // MPICH and those derived from it start ranks with Hydra. Open MPI keeps ompi_info beside its
  // own.
  std::error_code ignored;
  const fs::path real = fs::canonical(mpirun, ignored);
  const bool isHydra = real.filename().native().find("hydra") != std::string::npos;
  return isOpenMpi() ? !isHydra : isHydra || !fs::exists(real.parent_path() / "ompi_info", ignored);
}

std::optional<std::string> World::mpirun() {
  const std::string folders = searchPath();
  for (const char* name : {IRFARM_MPIEXEC, "mpirun", "mpirun.openmpi", "mpiexec.hydra"})
    for (const std::string_view folder : split(folders, ':'))
      if (const auto program = findProgram(name, folder, fs::current_path());
          program && fits(*program))
        return *program;
  return std::nullopt;
}

bool World::isBroken() {
  if (!session)
    return false;
  const std::lock_guard lock(session->mutex);
  return !session->abandoned.empty();
}

void World::leave(int status, bool isSupervised) {
  if (!session)
    return;
  std::fflush(nullptr);
  World world;
  if (world.rank() == 0)
    sendLastMessage(status);
  else if (status == 0)
    awaitLastMessage(world);
  else
    session->pulses.reset();
  if (!session->lastMessage)
    ::_exit(isSupervised ? Fine : Incomplete);
  const Ticker limit = exitAfter(session->silence, status, "irfarm: MPI could not end cleanly\n");
  if (session->lastMessage->tag == Finalize)
    MpiLink::finalize();
  else if (isSupervised)
    ::_exit(0);
  else
    MpiLink::abort(std::stoi(session->lastMessage->bytes));
}

World::World() {
  if (session)
    return;
  const Placement placement = ownPlacement();
  if (placement.offersMpi) {
    const Ticker limit =
        exitAfter(silencesToStart * silenceLimit(), Incomplete,
                  "irfarm: some rank never started. A longer IRFARM_SILENCE waits longer\n");
    session.emplace(silenceLimit());
  }
  // Under a launcher that it does not understand, as Open MPI 5 under PMI-2, MPI starts alone.
  if (placement.ranks > 1 && (!session || session->link.size() == 1))
    throw InputError(fmt::format(
        "{} ranks were started, but {} cannot join them, and each would repeat the whole run; use "
        "its own mpirun, or srun --mpi=pmix",
        placement.ranks, library()));
}

std::uint32_t World::rank() const { return session ? session->link.rank() : 0; }

std::uint32_t World::size() const { return session ? session->link.size() : 1; }

void World::send(std::uint32_t to, std::string bytes) {
  const std::lock_guard lock(session->mutex);
  session->send(to, std::move(bytes));
}

std::optional<Channel::Received> World::poll() {
  if (!session)
    return std::nullopt;
  const std::lock_guard lock(session->mutex);
  if (session->inbox.empty())
    session->takeIn();
  if (session->inbox.empty())
    return std::nullopt;
  Received received = std::move(session->inbox.front());
  session->inbox.pop_front();
  return received;
}

bool World::isSilent(std::uint32_t rank) {
  const std::lock_guard lock(session->mutex);
  return session->isSilent(rank);
}

void World::abandon(std::uint32_t rank, std::string parting) {
  const std::lock_guard lock(session->mutex);
  session->abandoned.emplace(rank, std::move(parting));
}

bool World::isOrphaned() {
  const std::lock_guard lock(session->mutex);
  return session->isOrphaned();
}

std::chrono::microseconds Backoff::next() {
  const auto pause = std::clamp<std::chrono::microseconds>(waited / 10, 100us, longest);
  waited += pause;
  return pause;
}

} // namespace irfarm::farm
