#include "harness/lab/measure/core_claim.h"

#include "harness/base/support/error.h"
#include "harness/base/support/stopping.h"

#include <chrono>
#include <fcntl.h>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

namespace irfarm::measure {
namespace {

constexpr int pollMilliseconds = 10;

// Each physical core has two bytes. Whoever waits for the core holds the first, so that a job which
// has just let it go cannot take it straight back.
std::uint32_t queueByte(std::uint32_t core) { return 2 * core; }
std::uint32_t coreByte(std::uint32_t core) { return 2 * core + 1; }

/// An empty one where the node has no such place, and jobs cannot know of each other.
Descriptor openLocks() {
  const char* chosen = std::getenv("IRFARM_CORE_LOCKS");
  const std::string path = fs::path(chosen ? chosen : "/dev/shm") / ("irfarm-cores-" + hostName());
  // Linux may refuse O_CREAT on another user's file in a shared folder.
  constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
  Descriptor file(::open(path.c_str(), flags));
  if (!file && errno == ENOENT) {
    file = Descriptor(::open(path.c_str(), flags | O_CREAT | O_EXCL, 0666));
    if (file)
      ::fchmod(file.get(), 0666);
    else if (errno == EEXIST)
      file = Descriptor(::open(path.c_str(), flags));
  }
  if (!file && (chosen || isShortage({errno, std::generic_category()})))
    throwErrno("cannot open " + path);
  return file;
}

/// The fields of /proc/PID/stat from the state on.
std::string statusOf(pid_t pid) {
  const std::string stat = tryReadFile("/proc/" + std::to_string(pid) + "/stat").value_or("");
  const std::size_t nameEnd = stat.rfind(") ");
  return nameEnd == std::string::npos ? "? 0" : stat.substr(nameEnd + 2);
}

/// A suspended job uses no core. Nor does one that is measuring this one, and waits for it.
bool isIdle(pid_t holder) {
  if (holder <= 0)
    return false;
  pid_t above = ::getppid();
  while (above > 1 && above != holder)
    above = static_cast<pid_t>(std::strtol(statusOf(above).c_str() + 1, nullptr, 10));
  return above == holder || statusOf(holder).starts_with('T');
}

} // namespace

bool CoreClaim::tryLock(std::uint32_t byte) const {
  flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  if (::fcntl(file.get(), F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES))
    return true;
  return ::fcntl(file.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && isIdle(lock.l_pid);
}

void CoreClaim::unlock(std::uint32_t byte, std::uint32_t count) const {
  const flock lock{.l_type = F_UNLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = count};
  ::fcntl(file.get(), F_SETLK, &lock);
}

bool CoreClaim::tryFreeCores(const NodeShare& nodeShare, const std::vector<std::uint32_t>& wanted) {
  std::vector<std::uint32_t> candidates = wanted;
  // Only a task that has the whole allowance is given siblings, and it has no other choice.
  const bool hasSiblings = wanted.size() > nodeShare.coreCount();
  if (!hasSiblings)
    candidates.insert(candidates.end(), nodeShare.cores.begin(), nodeShare.cores.end());
  std::set<std::uint32_t> tried;
  for (const std::uint32_t thread : candidates) {
    const std::uint32_t core = nodeShare.coreOf(thread);
    if (held.size() == wanted.size() || (!tried.insert(core).second && !hasSiblings))
      continue;
    if (tryLock(queueByte(core)) && tryLock(coreByte(core)))
      held.push_back(thread);
    unlock(queueByte(core));
  }
  if (held.size() == wanted.size())
    return true;
  held.clear();
  unlock(0, 0);
  return false;
}

CoreClaim::CoreClaim(const NodeShare& nodeShare, const std::vector<std::uint32_t>& wanted,
                     int cancelFd, double patienceSeconds)
    : file(openLocks()) {
  if (tryFreeCores(nodeShare, wanted))
    return;
  const auto started = std::chrono::steady_clock::now();
  const auto await = [&](std::uint32_t byte) {
    while (!tryLock(byte)) {
      if (std::chrono::steady_clock::now() - started >
          std::chrono::duration<double>(patienceSeconds))
        return false;
      irfarm::throwIfCancelled(cancelFd, pollMilliseconds);
    }
    return true;
  };
  // In ascending order, so that no two wait for each other.
  std::set<std::uint32_t> cores;
  for (const std::uint32_t thread : wanted)
    cores.insert(nodeShare.coreOf(thread));
  for (const std::uint32_t core : cores) {
    if (!await(queueByte(core)) || !await(coreByte(core)))
      return;
    unlock(queueByte(core));
  }
  held = wanted;
}

} // namespace irfarm::measure
