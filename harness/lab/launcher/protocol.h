#pragma once

// What the harness and irfarm-launcher say to each other. Both come from one build and run on one
// machine, so the structures travel as their bytes.

#include "harness/model/metric.h"

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <sched.h>
#include <sys/socket.h>

namespace irfarm::launcher {

/// The launcher's standard input is the socket, and this descriptor takes subjects' standard error.
inline constexpr int errorLogFd = 3;

inline constexpr std::uint64_t maxErrorBytes = 256 << 20;
inline constexpr std::uint64_t maxBuildLogBytes = 1 << 30;
inline constexpr std::size_t maxProcesses = 1024;
/// How long processes that outlive the subject may sit idle before they count as left behind.
inline constexpr double idleOrphanSeconds = 2;

struct Limits {
  double seconds = 0;
  std::uint64_t residentBytes = 0; ///< Summed over the process tree.
  bool sharesCore = false;         ///< So waiting for the core does not count against `seconds`.
  /// A build may use any memory and number of processes. Both its streams are appended to the
  /// output file, and a daemon that it leaves is ended without complaint.
  bool isBuild = false;
};

/// What the launcher does besides timing. Each costs the subject a little.
struct Extras {
  bool watchesFiles = false;
  bool countsThreads = false;
  bool hidesDebugInfo = false; ///< From valgrind, which the program must be.
};

/// Followed by `textBytes` of NUL-terminated strings: the program, the working folder, the file for
/// standard output, `argumentCount` arguments, and the environment.
struct LaunchHeader {
  Limits limits;
  Extras extras;
  cpu_set_t cores;
  std::uint64_t argumentCount = 0;
  std::uint64_t textBytes = 0;
};

enum class Ending {
  Exited,
  Signalled,
  Timeout,
  OutOfMemory,
  Flooded,
  ForkedTooMany,
  LeftProcesses
};

/// What a subject did with a file. The values are how it travels.
enum class Use : char {
  Executed = 'x',
  Read = 'r',
  Probed = 'p', ///< It asked whether the file exists, or for its times.
  Appended = 'a',
  Written = 'w',   ///< Or removed, renamed or locked.
  Created = 'n',   ///< In a way that fails if it exists, as temporary files and locks are.
  Connected = 'c', ///< A build called another machine. The path means nothing.
};

/// Covers the whole process tree, orphans included. What was not measured is NaN.
/// Followed by `accessBytes` of NUL-terminated strings, each a Use and then an absolute path.
struct Outcome {

  Ending ending = Ending::Exited;
  int code = 0; ///< The exit status or the signal.
  model::Totals totals{{metrics::cpu, 0}, {metrics::wall, 0}, {metrics::memory, 0}};
  /// The time of threads that ran, or could have, while another did.
  double overlapSeconds = 0;

  /// When it was watched: the most memory that it had, apart from the system's libraries. NaN if it
  /// was too quick to tell, or spent much time in the kernel, whose memory cannot be seen.
  double privateBytes = model::absent;
  int startError = 0;        ///< The errno, if the program could not be started.
  bool wasSuspended = false; ///< So its wall time, and any timeout, say nothing of the subject.
  bool wasWatched = false;   ///< False if that was not asked for, or the kernel cannot do it.
  std::uint64_t accessBytes = 0;

  bool succeeded() const { return ending == Ending::Exited && code == 0; }
};

// These two return false when the other end is gone.

inline bool sendBytes(int socket, const void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count =
        ::send(socket, static_cast<const char*>(bytes) + done, size - done, MSG_NOSIGNAL);
    if (count >= 0)
      done += count;
    else if (errno != EINTR)
      return false;
  }
  return true;
}

inline bool receiveBytes(int socket, void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = ::recv(socket, static_cast<char*>(bytes) + done, size - done, 0);
    if (count > 0)
      done += count;
    else if (count == 0 || errno != EINTR)
      return false;
  }
  return true;
}

} // namespace irfarm::launcher
