#include "harness/lab/build/file_facts.h"

#include "harness/base/support/hash.h"
#include "harness/base/support/text.h"
#include "harness/model/run.h"

#include <fmt/format.h>
#include <sys/stat.h>

namespace irfarm::build {
namespace {

/// A file's times are coarse, so one that has just changed could change again and keep them.
constexpr double settlingSeconds = 0.05;

double secondsOf(const timespec& time) {
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

std::string stampOf(const struct stat& status) {
  return fmt::format("{}.{} {} {}", status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_ino,
                     status.st_size);
}

std::string contentOf(const std::string& path, const struct stat& status) {
  if (path.ends_with('/')) {
    std::uint64_t sum = 0;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored))
      sum += hashBytes(entry.path().filename().native());
    return fmt::format("{:016x}", sum);
  }
  if (!S_ISREG(status.st_mode))
    return S_ISDIR(status.st_mode) ? "folder" : "special";
  // A compiler may be executable without being readable.
  const std::optional<std::uint64_t> hash = tryHashFile(path);
  return hash ? fmt::format("{:016x}{}", *hash, (status.st_mode & S_IXUSR) != 0 ? "x" : "")
              : fmt::format("unreadable {} {}", status.st_size, status.st_mtime);
}

} // namespace

FileFact examine(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0)
    return {};
  const bool hasSettled = model::secondsSince1970() - secondsOf(status.st_ctim) > settlingSeconds;
  return {contentOf(path, status), hasSettled ? stampOf(status) : ""};
}

bool stillHolds(const std::string& path, const FileFact& fact) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0)
    return fact.content.empty();
  return stampOf(status) == fact.stamp || contentOf(path, status) == fact.content;
}

double changedAt(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? secondsOf(status.st_ctim) : 0;
}

std::string toText(const FileFacts& facts) {
  std::string text;
  for (const auto& [path, fact] : facts)
    text += fmt::format("{1}{0}{2}{0}{3}{0}", '\0', path, fact.content, fact.stamp);
  return text;
}

FileFacts factsIn(std::string_view text) {
  const std::vector<std::string_view> fields = split(text, '\0');
  FileFacts facts;
  for (std::size_t at = 0; at + 2 < fields.size(); at += 3)
    facts[std::string(fields[at])] = {std::string(fields[at + 1]), std::string(fields[at + 2])};
  return facts;
}

} // namespace irfarm::build
