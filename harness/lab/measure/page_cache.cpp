#include "harness/lab/measure/page_cache.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <fcntl.h>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

namespace irfarm::measure {
namespace {

constexpr std::chrono::milliseconds lockPause(10);
constexpr int lockAttempts = 1000;

/// The program may be a wrapper, so those in its arguments count too.
std::set<fs::path> programsOf(const launcher::Launch& launch) {
  std::set<fs::path> programs;
  const auto add = [&](const fs::path& name) {
    std::error_code error;
    const fs::path file = fs::canonical(launch.folder / name, error);
    if (!error && ::access(file.c_str(), X_OK) == 0)
      programs.insert(file);
  };
  add(launch.program);
  std::ranges::for_each(launch.arguments, add);
  return programs;
}

void readInSinglePages(int file) {
  // Pages that are still to be written cannot be dropped.
  ::fdatasync(file);
  ::posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  ::posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
  std::vector<char> chunk(1 << 20);
  while (::read(file, chunk.data(), chunk.size()) > 0) {
  }
}

} // namespace

bool isMachineCode(const fs::path& program) {
  std::error_code ignored;
  if (!fs::is_regular_file(program, ignored))
    return false;
  const Descriptor file(::open(program.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 4> magic{};
  return file && ::read(file.get(), magic.data(), magic.size()) > 0 &&
         std::string_view(magic.data(), magic.size()) == "\177ELF";
}

void PageCache::makeAlike(const launcher::Launch& left, const launcher::Launch& right) {
  makeAlike(programsOf(left), programsOf(right));
}

void PageCache::makeAlike(const std::set<fs::path>& left, const std::set<fs::path>& right) {
  std::vector<fs::path> own;
  std::ranges::set_symmetric_difference(left, right, std::back_inserter(own));
  for (const fs::path& program : own)
    if (seen.insert(program).second && isMachineCode(program))
      reload(program);
}

void PageCache::reload(const fs::path& program) {
  Descriptor file(::open(program.c_str(), O_RDONLY | O_CLOEXEC));
  // NFS refuses that lock on a file that is open only for reading.
  if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
    readInSinglePages(file.get());
  // Another rank may be reading it. The wait is bounded, since anyone can lock a file.
  for (int attempt = 0; attempt < lockAttempts; ++attempt) {
    if (::flock(file.get(), LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK)
      break;
    std::this_thread::sleep_for(lockPause);
  }
  reloaded.push_back(std::move(file));
}

} // namespace irfarm::measure
