#pragma once

#include "harness/base/support/claims.h"
#include "harness/define/suite/suite.h"

namespace irfarm::build {

/// Sixteen hex digits that stand for `text`, as all names in the cache are.
std::string keyOf(std::string_view text);

/// The cache's layout, and the life of its entries.
class Cache {
public:
  /// Makes its folders. Throws InputError if it cannot.
  explicit Cache(const suite::Build& settings);
  /// Where the cache is, or would be.
  static fs::path folderFor(const suite::Build& settings);

  const fs::path& folder() const { return root; }
  fs::path entry(const std::string& key) const { return root / "builds" / key; }
  fs::path prefix(const std::string& key) const { return entry(key) / "prefix"; }
  fs::path log(const std::string& key) const { return entry(key) / "log"; }
  /// For the sources and objects of a build that is not incremental.
  fs::path work(const std::string& key) const { return entry(key) / "work"; }
  fs::path incremental(const std::string& key) const { return root / "incremental" / key; }
  fs::path mirror(const std::string& key) const { return root / "mirrors" / key; }
  fs::path conditions(const std::string& key) const { return root / "conditions" / key; }
  /// Git's objects for WORKTREE, and Git LFS's for all checkouts.
  fs::path uncommitted() const { return root / "uncommitted"; }
  fs::path largeFiles() const { return root / "lfs"; }
  /// Whether `path` is in one of the cache's own folders.
  bool holds(const fs::path& path) const;

  Claims& claims() { return claimed; }
  /// Keeps an entry from eviction, and counts as a use of it.
  Claim pin(const std::string& key);

  /// Nothing unless the entry is published and its files are intact, and different each time that
  /// it is.
  std::optional<std::string> marker(const std::string& key) const;

  // These need the entry's Write claim.
  /// Leaves the entry with an empty prefix, and nothing else.
  void begin(const std::string& key) const;
  void publish(const std::string& key) const;
  /// Leaves only the log.
  void discard(const std::string& key) const;

  /// Removes what killed builds left, incremental folders long unused, and then the entries used
  /// least recently until the rest fit the limit. Passes over whatever is claimed.
  void evict();

private:
  fs::path markerFile(const std::string& key) const { return entry(key) / "built"; }
  void evictIncremental();
  void evictLooseFiles() const;

  fs::path root;
  fs::path realRoot; ///< With links resolved.
  std::uint64_t limitBytes;
  Claims claimed;
};

} // namespace irfarm::build
