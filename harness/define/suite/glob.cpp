#include "harness/define/suite/glob.h"

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/limits.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <set>

namespace irfarm::suite {
namespace {

using Paths = std::set<fs::path>;

fs::file_status statusOf(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

std::vector<fs::path> listFolder(const fs::path& folder) {
  if (!fs::is_directory(statusOf(folder)))
    return {};
  try {
    return {fs::directory_iterator(folder), fs::directory_iterator()};
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot list {}: {}", folder.string(), error.code().message()));
  }
}

bool matches(const std::string& part, const fs::path& path) {
  return ::fnmatch(part.c_str(), path.filename().c_str(), FNM_PERIOD) == 0;
}

/// False if it was there already.
bool add(const fs::path& path, Paths& found) {
  if (found.size() == limits::paths)
    throw InputError(fmt::format("the pattern reaches over {} paths", limits::paths));
  return found.insert(path).second;
}

void addTree(const fs::path& folder, Paths& found) {
  if (!add(folder, found))
    return;
  std::error_code ignored;
  for (const fs::path& entry : listFolder(folder))
    if (matches("*", entry) && fs::is_directory(fs::symlink_status(entry, ignored)))
      addTree(entry, found);
}

/// A name that exists is taken as it is, even with brackets in it.
void addMatches(const fs::path& folder, const std::string& part, Paths& found) {
  if (part == "**") {
    addTree(folder, found);
  } else if (fs::exists(statusOf(folder / part))) {
    add(folder / part, found);
  } else if (part.find_first_of("*?[") != std::string::npos) {
    for (const fs::path& entry : listFolder(folder))
      if (matches(part, entry))
        add(entry, found);
  }
}

/// Removes `.` and `..`, unless a link before `..` would make that another file.
fs::path tidy(const fs::path& path) {
  std::error_code ignored;
  fs::path normal = path.lexically_normal();
  return fs::equivalent(normal, path, ignored) ? normal : path;
}

std::string nearestName(const fs::path& folder, const std::string& part) {
  std::vector<std::string> names;
  for (const fs::path& entry : listFolder(folder))
    names.push_back(entry.filename());
  std::string hint = suggest(part, names);
  return hint.ends_with('?') ? hint : ""; // A whole folder's listing would be no help.
}

} // namespace

std::vector<fs::path> findFiles(const fs::path& folder, const std::string& pattern) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(pattern, '/'))
    if (!part.empty())
      parts.emplace_back(part);
  if (!parts.empty() && parts.back() == "**")
    parts.emplace_back("*");

  const fs::path start = pattern.starts_with('/') ? "/" : folder;
  Paths reached{start};
  std::string hint;
  for (const std::string& part : parts) {
    Paths next;
    for (const fs::path& path : reached)
      addMatches(path, part, next);
    if (next.empty() && reached.size() == 1)
      hint = nearestName(*reached.begin(), part);
    reached = std::move(next);
  }

  Paths files;
  for (const fs::path& path : reached)
    if (fs::is_regular_file(statusOf(path)))
      files.insert(tidy(path));
  if (!files.empty())
    return {files.begin(), files.end()};
  if (fs::is_directory(statusOf(start / pattern)))
    throw InputError(fmt::format("'{}' is a folder; for the files in it, write \"{}\"", pattern,
                                 (fs::path(pattern) / "**").string()));
  if (pattern.find('\\') != std::string::npos)
    hint = "; separate folders with /";
  else if (pattern.starts_with('~') || pattern.find_first_of("${") != std::string::npos)
    hint = "; ~, variables and braces are not expanded in a path";
  throw InputError(fmt::format("'{}' matches no file in {}{}", pattern, start.string(), hint));
}

} // namespace irfarm::suite
