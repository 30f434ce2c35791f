#include "harness/lab/measure/page_cache.h"

#include "harness/lab/measure/environment.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <fcntl.h>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

namespace irfarm::measure {
namespace {

/// Gives up after an execution's default timeout, since anyone can lock a file or map it.
void waitUntil(const auto& isDone) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!isDone() && std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

/// Never for what this process maps too, such as the C++ library, since no wait would free that.
bool isHeldBySubject(const fs::path& file) {
  const auto isMappedBy = [lineEnd = " " + file.string() + "\n"](const fs::path& process) {
    return tryReadFile(process / "maps").value_or("").find(lineEnd) != std::string::npos;
  };
  if (isMappedBy("/proc/self"))
    return false;
  std::error_code error;
  for (fs::directory_iterator each("/proc", error), end; each != end; each.increment(error))
    if (isPadded(each->path()) && isMappedBy(each->path()))
      return true;
  return false;
}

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

/// False if a subject was in the way: its pages stay, and what it reads comes in larger pieces.
bool readInSinglePages(int file, const fs::path& path) {
  // Pages that are still to be written cannot be dropped.
  ::fdatasync(file);
  if (isHeldBySubject(path)) {
    // The caller's pause then lets the subject finish unmapping it.
    waitUntil([&] { return !isHeldBySubject(path); });
    return false;
  }
  ::posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  ::posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
  // Reading alone would carry on, in ever larger pieces, any read-ahead that another rank has just
  // begun. Linux takes no more than one read-ahead's worth of this advice at a time.
  constexpr off_t step = 128 << 10;
  constexpr off_t betweenLooks = 4 << 20;
  for (off_t at = 0, size = ::lseek(file, 0, SEEK_END); at < size; at += step) {
    ::posix_fadvise(file, at, step, POSIX_FADV_WILLNEED);
    if (at % betweenLooks == 0 && isHeldBySubject(path))
      return false;
  }
  ::lseek(file, 0, SEEK_SET);
  std::vector<char> chunk(1 << 20);
  while (::read(file, chunk.data(), chunk.size()) > 0) {
  }
  return true;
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
    waitUntil([&] { return readInSinglePages(file.get(), program); });
  // The other ranks wait here once their own pair has shown them the file.
  waitUntil([&] { return ::flock(file.get(), LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK; });
  reloaded.push_back(std::move(file));
}

} // namespace irfarm::measure
