#include "harness/base/support/claims.h"

#include "harness/base/support/hash.h"
#include "harness/base/support/stopping.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <fcntl.h>
#include <fmt/format.h>
#include <random>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

namespace irfarm {
namespace {

constexpr std::chrono::seconds heartbeatInterval(15);
/// How long an owner on another machine may be silent before it counts as dead.
constexpr std::time_t leaseSeconds = 180;
constexpr int longestPauseMilliseconds = 500;

constexpr std::array<std::string_view, 3> purposeNames{"use", "write", "evict"};

bool conflicts(ClaimPurpose mine, std::string_view theirs) {
  return mine == ClaimPurpose::Evict || theirs == "evict" ||
         (mine == ClaimPurpose::Write && theirs == "write");
}

/// Equal for processes that are sure to see each other's flocks.
std::string kernelName() {
  static const std::string name =
      fmt::format("{:016x}-", hashBytes(tryReadFile("/proc/sys/kernel/random/boot_id")
                                            .value_or(std::to_string(std::random_device()()))));
  return name;
}

/// Equal for processes that mean the same by a process id.
std::string processSpace() {
  std::error_code unknown;
  return kernelName() + fs::read_symlink("/proc/self/ns/pid", unknown).string();
}

/// When that process started, which tells it from a later one with its id. Empty if it has ended.
std::string startOf(std::string_view pid) {
  const std::string stat = tryReadFile(fmt::format("/proc/{}/stat", pid)).value_or("");
  const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
  return fields.size() > 20 && fields[1] != "Z" ? std::string(fields[20]) : "";
}

void removeQuietly(const fs::path& file) {
  std::error_code ignored;
  fs::remove(file, ignored);
}

} // namespace

/// The signs of life behind a process's claims: the file `owner.ID`, locked and touched.
class ClaimOwner {
public:
  explicit ClaimOwner(fs::path claimsFolder) : folder(std::move(claimsFolder)) {
    std::random_device random;
    const std::string token = fmt::format("{:08x}{:08x}", random(), random());
    // It takes its name only once locked, or it would look dead in between.
    const fs::path draft = folder / ("draft-" + token);
    file = openFile(draft, O_RDWR | O_CREAT | O_EXCL);
    const bool isLocked = ::flock(file.get(), LOCK_EX | LOCK_NB) == 0;
    id = (isLocked ? kernelName() : "unlocked-") + token;
    // On a full disk it stays empty, and then the lock and the heartbeat must do.
    const std::string pid = std::to_string(::getpid());
    const std::string process = fmt::format("{} {} {}", processSpace(), pid, startOf(pid));
    std::ignore = ::write(file.get(), process.data(), process.size());
    fs::rename(draft, fileOf(id));

    // The job's signals are for other threads.
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    heart = std::jthread([this](const std::stop_token& stop) { beat(stop); });
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
  ClaimOwner(const ClaimOwner&) = delete;
  ClaimOwner& operator=(const ClaimOwner&) = delete;
  ~ClaimOwner() { removeQuietly(fileOf(id)); }

  std::string newClaimSuffix() { return fmt::format("{}.{}", id, ++claimCount); }

  bool seesAlive(std::string_view other) const {
    if (other == id)
      return true;
    const Descriptor theirs(::open(fileOf(other).c_str(), O_RDONLY | O_CLOEXEC));
    if (!theirs)
      return errno != ENOENT;
    const bool isFree = ::flock(theirs.get(), LOCK_SH | LOCK_NB) == 0;
    if (!isFree && errno == EWOULDBLOCK)
      return true;
    const std::string text = tryReadFile(fileOf(other)).value_or("");
    if (const auto process = split(text, ' ');
        process.size() == 3 && process[0] == processSpace() && !process[2].empty())
      if (const std::string pid(process[1]); ::kill(std::stoi(pid), 0) == 0 || errno == ESRCH)
        return startOf(pid) == process[2];
    if (isFree && other.starts_with(kernelName()))
      return false;
    // Both times are the file server's, so the nodes' clocks need not agree.
    struct stat now{};
    struct stat lastBeat{};
    ::futimens(file.get(), nullptr);
    return ::fstat(file.get(), &now) != 0 || ::fstat(theirs.get(), &lastBeat) != 0 ||
           now.st_mtime - lastBeat.st_mtime < leaseSeconds;
  }

private:
  fs::path fileOf(std::string_view owner) const { return folder / fmt::format("owner.{}", owner); }

  void beat(const std::stop_token& stop) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, heartbeatInterval, [&] { return stop.stop_requested(); }))
      ::futimens(file.get(), nullptr);
  }

  fs::path folder;
  std::string id;
  Descriptor file;
  std::atomic<std::uint64_t> claimCount = 0;
  std::jthread heart;
};

Claim::Claim(fs::path file, std::shared_ptr<ClaimOwner> owner)
    : file(std::move(file)), owner(std::move(owner)) {}

Claim& Claim::operator=(Claim&& other) noexcept {
  file.swap(other.file);
  owner.swap(other.owner);
  return *this;
}

Claim::~Claim() {
  if (owner)
    removeQuietly(file);
}

std::shared_ptr<ClaimOwner> Claims::currentOwner() {
  const std::scoped_lock lock(mutex);
  std::shared_ptr<ClaimOwner> current = owner.lock();
  if (!current)
    owner = current = std::make_shared<ClaimOwner>(folder);
  return current;
}

Claim Claims::tryTake(const std::string& name, ClaimPurpose purpose) {
  const std::shared_ptr<ClaimOwner> me = currentOwner();
  // Each makes its file and then looks, so of two rivals at least one sees the other.
  const std::string mine =
      fmt::format("{}.{}.{}", name, purposeNames[static_cast<int>(purpose)], me->newClaimSuffix());
  writeFile(folder / mine, "");
  Claim claim(folder / mine, me);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string theirs = entry.path().filename();
    const std::vector<std::string_view> parts = split(theirs, '.');
    if (parts.size() == 4 && parts[0] == name && theirs != mine && conflicts(purpose, parts[1]) &&
        me->seesAlive(parts[2]))
      return {};
  }
  return claim;
}

Claim Claims::take(const std::string& name, ClaimPurpose purpose, int cancelFd) {
  const std::shared_ptr<ClaimOwner> throughout = currentOwner();
  std::random_device random;
  for (int longest = 10;; longest = std::min(2 * longest, longestPauseMilliseconds)) {
    if (Claim claim = tryTake(name, purpose))
      return claim;
    // At random, or two rivals would keep meeting.
    irfarm::throwIfCancelled(cancelFd, std::uniform_int_distribution(1, longest)(random));
  }
}

void Claims::sweep() {
  const std::shared_ptr<ClaimOwner> me = currentOwner();
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    const std::vector<std::string_view> parts = split(name, '.');
    // The folder may hold other files.
    const bool isClaim = parts.size() == 4 && std::ranges::count(purposeNames, parts[1]) > 0;
    const bool isOwner = parts.size() == 2 && parts[0] == "owner" && parts[1].size() > 16;
    if ((isClaim && !me->seesAlive(parts[2])) || (isOwner && !me->seesAlive(parts[1])))
      removeQuietly(entry.path());
  }
}

} // namespace irfarm
