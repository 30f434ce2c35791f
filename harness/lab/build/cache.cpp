#include "harness/lab/build/cache.h"

#include "harness/base/support/error.h"
#include "harness/base/support/hash.h"
#include "harness/lab/build/file_facts.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <fmt/format.h>
#include <random>
#include <sys/stat.h>
#include <unistd.h>

namespace irfarm::build {
namespace {

constexpr std::chrono::days unusedLifetime(30);

constexpr std::array ownFolders{"builds", "claims",  "conditions", "incremental",
                                "lfs",    "mirrors", "uncommitted"};

/// The names in `folder` that are ours: a cache may have been put among other things.
std::vector<std::string> keysIn(const fs::path& folder) {
  std::vector<std::string> keys;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    if (std::string name = entry.path().filename();
        name.size() == 16 && name.find_first_not_of("0123456789abcdef") == std::string::npos)
      keys.push_back(std::move(name));
  return keys;
}

/// Flushes the files under `folder`, and returns their size. No writing is then left to disturb a
/// measurement, or to be lost with the node.
std::uint64_t settle(const fs::path& folder) {
  std::uint64_t bytes = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_symlink() || !entry.is_regular_file())
      continue;
    bytes += entry.file_size();
    const Descriptor file(::open(entry.path().c_str(), O_RDONLY | O_CLOEXEC));
    if (file && ::fsync(file.get()) != 0 && errno != EINVAL)
      throwErrno("cannot write " + entry.path().string());
  }
  return bytes;
}

} // namespace

std::string keyOf(std::string_view text) { return fmt::format("{:016x}", hashBytes(text)); }

fs::path Cache::folderFor(const suite::Build& settings) {
  if (!settings.cache.empty())
    return settings.cache.has_filename() ? settings.cache : settings.cache.parent_path();
  // The XDG specification has a relative path ignored.
  if (const char* base = std::getenv("XDG_CACHE_HOME"); base && *base == '/')
    return (fs::path(base) / "irfarm").lexically_normal();
  if (const char* home = std::getenv("HOME"); home && *home == '/')
    return (fs::path(home) / ".cache" / "irfarm").lexically_normal();
  throw InputError("neither HOME nor XDG_CACHE_HOME is set, so [build] needs a `cache`");
}

Cache::Cache(const suite::Build& settings)
    : root(folderFor(settings)), limitBytes(settings.cacheBytes), claimed(root / "claims") {
  for (const char* name : ownFolders) {
    std::error_code failed;
    // The cache may lie in a work tree, whose `git status` should stay as it was.
    if (fs::create_directories(root / name, failed))
      writeFile(root / name / ".gitignore", "*\n");
    if (failed || ::access((root / name).c_str(), W_OK) != 0)
      throw InputError(fmt::format("cannot use {} as the build cache: {}", root.string(),
                                   failed ? failed.message() : "it is not writable"));
  }
  realRoot = fs::canonical(root);
}

bool Cache::holds(const fs::path& path) const {
  return std::ranges::any_of(ownFolders, [&](const char* name) {
    return isWithin(path, root / name) || isWithin(path, realRoot / name);
  });
}

Claim Cache::pin(const std::string& key) {
  Claim claim = claimed.take(key, ClaimPurpose::Use);
  ::utimensat(AT_FDCWD, entry(key).c_str(), nullptr, 0);
  return claim;
}

std::optional<std::string> Cache::marker(const std::string& key) const {
  // Opening a folder makes an NFS client forget that a name in it was missing.
  for (const fs::path& parent : {root / "builds", entry(key)})
    const Descriptor refreshed(::open(parent.c_str(), O_RDONLY | O_CLOEXEC));
  const std::optional<std::string> files = tryReadFile(entry(key) / "files");
  if (!files || !fs::exists(prefix(key)))
    return std::nullopt;
  for (const auto& [path, fact] : factsIn(*files))
    if (!stillHolds(path, fact))
      return std::nullopt;
  return tryReadFile(markerFile(key));
}

void Cache::begin(const std::string& key) const {
  fs::remove(markerFile(key));
  removeTree(entry(key));
  fs::create_directories(prefix(key));
}

void Cache::publish(const std::string& key) const {
  removeTree(work(key));
  const std::uint64_t bytes = settle(entry(key));
  FileFacts files;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(prefix(key)))
    files[file.path()] = examine(file.path());
  publishFile(entry(key) / "files", toText(files));
  std::random_device random;
  publishFile(markerFile(key), fmt::format("{} bytes\n{:08x}{:08x}\n", bytes, random(), random()));
}

void Cache::discard(const std::string& key) const {
  fs::remove(markerFile(key));
  removeTree(prefix(key));
  removeTree(work(key));
}

void Cache::evictIncremental() {
  for (const std::string& key : keysIn(root / "incremental")) {
    const auto isStale = [&] {
      std::error_code gone;
      const fs::file_time_type used = fs::last_write_time(incremental(key), gone);
      return !gone && fs::file_time_type::clock::now() - used > unusedLifetime;
    };
    if (!isStale())
      continue;
    if (const Claim claim = claimed.tryTake(key, ClaimPurpose::Evict); claim && isStale())
      removeTree(incremental(key));
  }
}

void Cache::evictLooseFiles() const {
  std::error_code gone;
  for (const fs::path& folder : {uncommitted(), largeFiles()})
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder, gone))
      if (file.is_regular_file(gone) && file.path().filename() != ".gitignore" &&
          fs::file_time_type::clock::now() - file.last_write_time(gone) > unusedLifetime && !gone)
        fs::remove(file, gone);
}

void Cache::evict() {
  evictLooseFiles();
  claimed.sweep();
  evictIncremental();
  std::vector<std::tuple<fs::file_time_type, std::string, std::uint64_t>> entries;
  std::uint64_t total = 0;
  for (const std::string& key : keysIn(root / "builds")) {
    std::error_code gone;
    const fs::file_time_type used = fs::last_write_time(entry(key), gone);
    std::uint64_t bytes = 0;
    if (const std::optional<std::string> text = tryReadFile(markerFile(key))) {
      bytes = std::strtoull(text->c_str(), nullptr, 10);
    } else {
      if (fs::exists(prefix(key)) || fs::exists(work(key)))
        if (const Claim claim = claimed.tryTake(key, ClaimPurpose::Write); claim && !marker(key))
          discard(key);
      const std::uint64_t logBytes = fs::file_size(log(key), gone);
      bytes = gone ? 0 : logBytes;
    }
    entries.emplace_back(used, key, bytes);
    total += bytes;
  }
  std::ranges::sort(entries);
  for (const auto& [used, key, bytes] : entries) {
    if (total <= limitBytes)
      break;
    if (const Claim claim = claimed.tryTake(key, ClaimPurpose::Evict)) {
      // The marker first, in case we are killed halfway.
      fs::remove(markerFile(key));
      removeTree(entry(key));
      total -= bytes;
    }
  }
}

} // namespace irfarm::build
