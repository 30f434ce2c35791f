#include "harness/store/cached_file.h"

#include "harness/base/support/hash.h"

#include <fmt/format.h>
#include <random>
#include <sys/stat.h>

namespace irfarm::store {
namespace {

constexpr const char* folderName = "summaries";
constexpr std::size_t checksumBytes = 16;

} // namespace

CachedFile::CachedFile(const fs::path& runFile, const std::string& kind)
    : path(runFile.parent_path() / folderName / (runFile.filename().string() + "." + kind)) {
  // A copy can keep a file's size and time of writing, but not its time of change.
  struct stat status{};
  ::stat(runFile.c_str(), &status);
  source = fmt::format("{} {} {} {}.{}", IRFARM_JUDGE_HASH, status.st_ino, status.st_size,
                       status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string CachedFile::checksumOf(std::string_view bytes) const {
  return fmt::format("{:016x}", hashBytes(bytes) ^ hashBytes(source));
}

std::optional<std::string> CachedFile::read() const {
  std::optional<std::string> bytes = tryReadFile(path);
  if (!bytes || bytes->size() < checksumBytes ||
      !bytes->ends_with(checksumOf({bytes->data(), bytes->size() - checksumBytes})))
    return std::nullopt;
  bytes->resize(bytes->size() - checksumBytes);
  return bytes;
}

void CachedFile::write(std::string bytes) const {
  // Other jobs may be writing the same one. The checksum makes a sync needless.
  const fs::path draft = fmt::format("{}-{:08x}", path.string(), std::random_device()());
  try {
    fs::create_directory(path.parent_path());
    writeFile(draft, bytes += checksumOf(bytes));
    fs::rename(draft, path);
  } catch (const std::system_error&) {
    std::error_code ignored;
    fs::remove(draft, ignored);
  }
}

void CachedFile::removeOrphans(const fs::path& store, const std::set<std::string>& runFiles) {
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(store / folderName, ignored))
    if (path.stem().extension() == ".h5" && !runFiles.contains(path.stem()))
      fs::remove(path, ignored);
}

} // namespace irfarm::store
