#include "harness/lab/launcher/spawn.h"

#include "harness/base/support/error.h"
#include "harness/lab/launcher/filters.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>
#include <vector>

namespace irfarm::launcher {
namespace {

struct Program {
  const char* path;
  const char* folder;
  const char* outputFile;
  std::vector<char*> arguments;
  std::vector<char*> environment;
};

Program unpack(const LaunchHeader& request, std::string& text) {
  std::vector<char*> strings;
  for (std::size_t at = 0; at < text.size(); at += std::strlen(&text[at]) + 1)
    strings.push_back(&text[at]);
  const auto arguments = strings.begin() + 3;
  const auto environment = arguments + static_cast<std::ptrdiff_t>(request.argumentCount);
  Program program{
      strings[0], strings[1], strings[2], {arguments, environment}, {environment, strings.end()}};
  program.arguments.push_back(nullptr);
  program.environment.push_back(nullptr);
  return program;
}

/// In memory that children share, since an exit status cannot tell this from the subject's own.
int& startError() {
  static void* const page =
      ::mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED)
    throwErrno("cannot start a process");
  return *static_cast<int*>(page);
}

/// A message of one byte, with room for one descriptor.
struct DescriptorMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
};

void sendDescriptor(int socket, int fd) {
  DescriptorMessage message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_len = CMSG_LEN(sizeof fd);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(rights), &fd, sizeof fd);
  ::sendmsg(socket, &message.header, MSG_NOSIGNAL);
}

/// An empty one if the other end closed without sending any.
Descriptor receiveDescriptor(int socket) {
  DescriptorMessage message;
  int fd = -1;
  if (::recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC) > 0)
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&message.header))
      std::memcpy(&fd, CMSG_DATA(rights), sizeof fd);
  return Descriptor(fd);
}

bool redirect(const Program& program, bool isBuild) {
  ::dup2(errorLogFd, STDERR_FILENO);
  // Closing first means that starting a subject takes no descriptor beyond the launcher's.
  ::close(STDIN_FILENO);
  ::close(STDOUT_FILENO);
  return ::open("/dev/null", O_RDONLY) == STDIN_FILENO &&
         ::open(program.outputFile, O_WRONLY | O_CREAT | (isBuild ? O_APPEND : O_TRUNC), 0666) ==
             STDOUT_FILENO &&
         (!isBuild || ::dup2(STDOUT_FILENO, STDERR_FILENO) >= 0);
}

/// In the child of vfork, so system calls alone.
[[noreturn]] void become(const LaunchHeader& request, const Program& program, int watchSocket,
                         int& error) {
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  if (request.limits.isBuild) {
    // The launcher's limit is for the scratch disk, and a build writes elsewhere.
    rlimit fileSize{};
    ::getrlimit(RLIMIT_FSIZE, &fileSize);
    fileSize.rlim_cur = fileSize.rlim_max;
    ::setrlimit(RLIMIT_FSIZE, &fileSize);
  }
  if (redirect(program, request.limits.isBuild) && ::chdir(program.folder) == 0) {
    if (request.extras.hidesDebugInfo)
      hideDebugInfoFromValgrind();
    if (const int watch = watchSocket < 0 ? -1 : reportFileCalls(); watch >= 0) {
      sendDescriptor(watchSocket, watch);
      // If it did not arrive, the calls must fail rather than wait for an answer.
      ::close(watch);
    }
    ::execve(program.path, program.arguments.data(), program.environment.data());
  }
  error = errno;
  for (const char* piece : std::initializer_list<const char*>{"cannot start ", program.path, ": ",
                                                              std::strerror(error), "\n"})
    if (::write(STDERR_FILENO, piece, std::strlen(piece)) < 0)
      break;
  ::_exit(127);
}

/// With fork, because the launcher must be awake to let the child's execve through.
Spawned spawnWatched(const LaunchHeader& request, const Program& program, int& error) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return {-1};
  const Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);
  const pid_t pid = ::fork();
  if (pid == 0)
    become(request, program, theirs.get(), error);
  if (pid < 0)
    return {pid};
  theirs = Descriptor();
  return {pid, receiveDescriptor(ours.get())};
}

pid_t spawnPlainly(const LaunchHeader& request, const Program& program, int& error) {
  // posix_spawn cannot ask for a signal when the parent dies.
  const pid_t pid = ::vfork(); // NOLINT(bugprone-unsafe-functions)
  if (pid == 0)
    become(request, program, -1, error);
  return pid;
}

} // namespace

Spawned spawn(const LaunchHeader& request, std::string& text) {
  const Program program = unpack(request, text);
  int& error = startError() = 0;
  Spawned spawned = request.extras.watchesFiles ? spawnWatched(request, program, error)
                                                : Spawned{spawnPlainly(request, program, error)};
  if (spawned.pid < 0)
    throwErrno("cannot start a process");
  return spawned;
}

int lastStartError() { return startError(); }

const char* folderIn(const std::string& text) { return &text[text.find('\0') + 1]; }

const char* outputFileIn(const std::string& text) {
  return &text[text.find('\0', text.find('\0') + 1) + 1];
}

} // namespace irfarm::launcher
