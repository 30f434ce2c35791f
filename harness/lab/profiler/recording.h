#pragma once

// irfarm-profiler runs a command, and *records* its call stacks some thousand times a second of CPU
// time. It unwinds them by the tables for exceptions, so it needs no frame pointers. Later it
// *names* the recordings of many executions at once, since reading symbols is the slow part.

#include "harness/lab/profiler/elf_file.h"

#include <deque>
#include <map>
#include <sys/types.h>

namespace irfarm::profiler {

/// More of a stack than this is not read, so the outermost callers of a deep recursion are lost.
inline constexpr std::uint32_t stackBytes = 32 << 10;

struct Registers {
  std::uint64_t framePointer = 0;
  std::uint64_t stackPointer = 0;
  std::uint64_t instruction = 0;
};

/// A place in the code: a file's number, and an address of its own.
using Place = std::pair<std::uint32_t, std::uint64_t>;

/// One execution's stacks, before they have names.
struct RawProfile {
  double hertz = 0;
  std::vector<std::string> files;
  std::map<std::vector<Place>, std::uint32_t>
      stacks; ///< The innermost frame first, with their counts.
};

/// Follows what each process has mapped, and unwinds its samples.
class Recording {
public:
  explicit Recording(double hertz) : profile{hertz} {}

  void map(pid_t process, std::uint64_t start, std::uint64_t end, std::uint64_t fileOffset,
           const std::string& path);
  void fork(pid_t parent, pid_t child) { mappings[child] = mappings[parent]; }
  void forget(pid_t process) { mappings.erase(process); }
  bool knows(pid_t process, std::uint64_t address) { return locate(process, address).has_value(); }

  /// `stack` starts at the stack pointer.
  void sample(pid_t process, Registers registers, std::string_view stack);

  /// Time that could not be sampled, so that no function is taken to have had it.
  void addUnseen(double seconds);

  RawProfile profile;

private:
  struct Mapping {
    std::uint64_t end;
    std::uint64_t fileOffset;
    std::uint32_t file;
  };

  std::optional<Place> locate(pid_t process, std::uint64_t address);

  std::map<pid_t, std::map<std::uint64_t, Mapping>> mappings;
  std::deque<ElfFile> files;
};

/// Adds to the file, which holds one for each execution.
void appendProfile(const fs::path& path, const RawProfile& profile);
std::vector<RawProfile> readProfiles(const fs::path& path);

// These sample `child`, which is waiting for `release`, and all that it starts, until they end.
// They return its wait status, or nothing if the kernel refuses, and have then not released it.
std::optional<int> sampleWithPerf(Recording& recording, pid_t child, Descriptor& release);
std::optional<int> sampleWithPtrace(Recording& recording, pid_t child, Descriptor& release);

} // namespace irfarm::profiler
