#include "harness/lab/launcher/file_watch.h"

#include <array>
#include <climits>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

namespace irfarm::launcher {
namespace {

/// Reads stop being noted at half of this, which leaves room for the writes.
constexpr std::size_t mostAccesses = 200'000;

/// Copies as much as is mapped. A transfer ends only between pieces, so one ends with the page.
std::size_t readMemory(pid_t pid, std::uint64_t address, void* into, std::size_t size) {
  constexpr std::size_t page = 4096;
  const std::size_t first = std::min(size, page - address % page);
  // NOLINTBEGIN(performance-no-int-to-ptr): the addresses are another process's.
  const std::array<iovec, 2> pieces{{{reinterpret_cast<void*>(address), first},
                                     {reinterpret_cast<void*>(address + first), size - first}}};
  // NOLINTEND(performance-no-int-to-ptr)
  const iovec own{into, size};
  return std::max<ssize_t>(::process_vm_readv(pid, &own, 1, pieces.data(), pieces.size(), 0), 0);
}

std::string linkOf(pid_t pid, const std::string& name) {
  std::error_code ignored;
  return fs::read_symlink("/proc/" + std::to_string(pid) + "/" + name, ignored);
}

/// Absolute, or empty if it cannot be told.
std::string pathOf(const seccomp_notif& call, const FileCall& kind) {
  const auto pid = static_cast<pid_t>(call.pid);
  std::array<char, PATH_MAX + 1> text{};
  if (kind.path >= 0 && readMemory(pid, call.data.args[kind.path], text.data(), PATH_MAX) == 0)
    return "";
  if (text[0] == '/' || (text[0] == '\0' && kind.effect == Effect::Probe))
    return text.data();
  const int fd = kind.descriptor < 0 ? AT_FDCWD : static_cast<int>(call.data.args[kind.descriptor]);
  const std::string start = linkOf(pid, fd == AT_FDCWD ? "cwd" : "fd/" + std::to_string(fd));
  if (!start.starts_with('/'))
    return "";
  return text[0] == '\0' ? start : start + '/' + text.data();
}

/// A proxy may be on this machine, so every address counts. Looking up a name does not, nor do the
/// calls to port 0 with which the C library sorts the answers.
bool reachesNetwork(const seccomp_notif& call) {
  constexpr std::uint16_t namePort = 53;
  sockaddr_in peer{}; // IPv6 has its family and port in the same places.
  readMemory(static_cast<pid_t>(call.pid), call.data.args[1], &peer, sizeof peer);
  return (peer.sin_family == AF_INET || peer.sin_family == AF_INET6) && peer.sin_port != 0 &&
         ntohs(peer.sin_port) != namePort;
}

bool isKernels(std::string_view path) {
  return path.starts_with("/proc/") || path.starts_with("/sys/") ||
         (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"));
}

bool exists(const std::string& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

bool canCreate(const std::string& path) {
  const fs::path folder = fs::path(path.substr(0, path.find_last_not_of('/') + 1)).parent_path();
  return ::access(folder.c_str(), W_OK) == 0;
}

} // namespace

void FileWatch::answer() {
  seccomp_notif call{};
  if (::ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
    return;
  // For a script, this is the interpreter, which the kernel starts without a call.
  if (const auto pid = static_cast<pid_t>(call.pid);
      call.data.nr != SYS_execve && starting.erase(pid) > 0)
    if (const std::string program = linkOf(pid, "exe"); program != ownExecutable())
      add(Use::Executed, program);
  for (const FileCall& kind : fileCalls())
    if (kind.number == call.data.nr)
      note(call, kind);
  seccomp_notif_resp response{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ::ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
}

void FileWatch::note(const seccomp_notif& call, const FileCall& kind) {
  if (kind.effect == Effect::Connect) {
    if (!workFolder.empty() && reachesNetwork(call))
      add(Use::Connected, "/");
    return;
  }
  const std::string path = pathOf(call, kind);
  if (path.empty() || isKernels(path) ||
      (isWithin(path, workFolder) && isWithin(fs::path(path).lexically_normal(), workFolder)))
    return;
  switch (kind.effect) {
  case Effect::Open:
    return noteOpen(path, call.data.args[kind.path + 1]);
  case Effect::OpenWithStruct: {
    std::uint64_t flags = 0;
    readMemory(static_cast<pid_t>(call.pid), call.data.args[2], &flags, sizeof flags);
    return noteOpen(path, flags);
  }
  case Effect::Execute:
    if (::access(path.c_str(), X_OK) == 0) {
      add(Use::Executed, path);
      starting.insert(static_cast<pid_t>(call.pid));
      return;
    }
    [[fallthrough]];
  case Effect::Probe:
    return add(Use::Probed, path);
  case Effect::MakeFolder:
    if (!exists(path) && canCreate(path))
      add(Use::Created, path);
    return;
  case Effect::Change:
    // Removing what is not there matters only if the other side makes it.
    return add(exists(path) ? Use::Written : Use::Read, path);
  case Effect::Make:
    return add(Use::Written, path);
  case Effect::Lock:
    return add((call.data.args[1] & LOCK_EX) != 0 ? Use::Written : Use::Read, path);
  case Effect::Connect:
    return;
  }
}

void FileWatch::noteOpen(const std::string& path, std::uint64_t flags) {
  const bool creates = (flags & O_CREAT) != 0;
  if ((flags & O_ACCMODE) == O_RDONLY && !creates)
    return add(Use::Read, path);
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0
          ? !S_ISREG(status.st_mode) || ::access(path.c_str(), W_OK) != 0
          : !creates || !canCreate(path))
    return add(Use::Read, path);
  if (creates && (flags & O_EXCL) != 0)
    return add(Use::Created, path);
  add((flags & O_APPEND) != 0 && (flags & O_ACCMODE) == O_WRONLY ? Use::Appended : Use::Written,
      path);
}

void FileWatch::add(Use use, const std::string& path) {
  const bool isRead = use == Use::Read || use == Use::Probed;
  if (seen.size() >= (isRead ? mostAccesses / 2 : mostAccesses))
    isFull = true;
  else if (path.starts_with('/'))
    seen.insert(static_cast<char>(use) + path);
}

std::string FileWatch::text() const {
  std::string text;
  for (const std::string& entry : seen)
    text.append(entry).push_back('\0');
  return text;
}

} // namespace irfarm::launcher
