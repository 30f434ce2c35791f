#include "harness/lab/measure/file_usage.h"

#include "harness/base/support/path_sets.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <set>
#include <unistd.h>

namespace irfarm::measure {

using launcher::Use;
using model::Role;

namespace {

using Paths = std::set<fs::path>;

/// One side's files, with links resolved.
struct Uses {
  Paths written; ///< Including `created`.
  Paths created;
  Paths appended;
  Paths read;
};

/// Whether the side created the file exclusively, and removed it again.
bool isTemporary(const fs::path& path, const Uses& uses) {
  std::error_code ignored;
  return isWithinAny(path, uses.created) && !fs::exists(path, ignored);
}

fs::path findShared(const Uses& one, const Uses& other) {
  for (const fs::path& path : one.written)
    if (other.written.contains(path) || other.read.contains(path) || other.appended.contains(path))
      return path;
  // Two sides may append to one log without affecting each other, unless one reads it.
  const auto log = std::ranges::find_if(
      one.appended, [&](const fs::path& path) { return other.read.contains(path); });
  return log == one.appended.end() ? fs::path() : *log;
}

bool isSystems(const fs::path& path) {
  return std::ranges::any_of(
      std::array{"/usr", "/etc", "/lib", "/lib64", "/run", "/var/lib", "/var/cache", "/var/run"},
      [&](const char* folder) { return isWithin(path, folder); });
}

/// Nothing for a file that says too little of a subject to be worth its hash.
std::optional<Role> roleOf(const launcher::Access& access) {
  if (std::error_code ignored; !fs::is_regular_file(access.path, ignored))
    return std::nullopt;
  if (access.use == Use::Executed)
    return Role::Loaded;
  const Descriptor file(::open(access.path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string start(4, '\0');
  if (!file || ::read(file.get(), start.data(), start.size()) < 0)
    return std::nullopt;
  if (start == "\177ELF")
    return Role::Loaded;
  if (isSystems(access.path.lexically_normal()))
    return std::nullopt;
  constexpr std::array scripts{".sh", ".bash", ".py",  ".pl", ".pm",  ".rb",   ".lua",
                               ".js", ".mjs",  ".tcl", ".jl", ".jar", ".class"};
  return start.starts_with("#!") || std::ranges::count(scripts, access.path.extension()) > 0
             ? Role::Loaded
             : Role::Read;
}

} // namespace

FileUsage fileUsageOf(const std::vector<Trace>& traces, const fs::path& scratch,
                      const std::vector<fs::path>& privateFolders) {
  const fs::path ownRoot = resolved(scratch);
  Paths ownFolders;
  for (const fs::path& folder : privateFolders)
    ownFolders.insert(resolved(folder));

  std::vector<Uses> sides(traces.size());
  std::vector<std::tuple<std::uint32_t, launcher::Access, fs::path>> inputs;
  for (std::size_t side = 0; side < traces.size(); ++side)
    for (const launcher::Access& access : traces[side].accesses) {
      const fs::path path = resolved(access.path);
      if (isWithinAny(path, ownFolders))
        continue;
      Uses& uses = sides[side];
      if (access.use == Use::Created)
        uses.created.insert(path);
      if (access.use == Use::Appended) {
        uses.appended.insert(path);
      } else if (access.use == Use::Created || access.use == Use::Written) {
        uses.written.insert(path);
      } else {
        uses.read.insert(path);
        if (access.use == Use::Probed)
          continue;
        // Outside the scratch folder, links are not resolved, so that pointing one at another file
        // counts as a change.
        const bool lasts = !isWithin(access.path, scratch) && !isWithin(access.path, ownRoot);
        inputs.emplace_back(traces[side].subject,
                            launcher::Access{access.use, lasts ? access.path : path}, path);
      }
    }

  FileUsage fileUsage{.writes = model::Writes::Private};
  if (sides.size() == 2)
    for (const std::size_t side : {0, 1})
      if (fileUsage.sharedFile.empty())
        fileUsage.sharedFile = findShared(sides[side], sides[1 - side]);
  Paths changed;
  for (const Uses& uses : sides) {
    changed.insert(uses.written.begin(), uses.written.end());
    changed.insert(uses.appended.begin(), uses.appended.end());
    for (const fs::path& path : uses.written)
      if (!isWithin(path, ownRoot) && !isTemporary(path, uses))
        fileUsage.writes = model::Writes::Outside;
  }
  if (!fileUsage.sharedFile.empty() && !isWithin(fileUsage.sharedFile, ownRoot))
    fileUsage.writes = model::Writes::Outside;
  for (const auto& [subject, access, path] : inputs)
    if (!isWithin(path, ownRoot) && !changed.contains(path))
      if (const std::optional<Role> role = roleOf(access)) {
        // What only one side reads is part of that subject, whatever it is called.
        const bool isOwn =
            std::ranges::any_of(sides, [&](const Uses& uses) { return !uses.read.contains(path); });
        fileUsage.binaries.push_back({subject, access.path, 0, isOwn ? Role::Loaded : *role});
      }
  return fileUsage;
}

} // namespace irfarm::measure
