#pragma once

#include "harness/base/support/files.h"
#include <set>

namespace irfarm::store {

/// Something that was worked out from one run file, kept in the store's folder `summaries`. It
/// counts only for the same run file and the same code of the judge, so it is always safe to
/// delete.
class CachedFile {
public:
  /// Make it before reading `runFile`. `kind` holds no dot.
  CachedFile(const fs::path& runFile, const std::string& kind);

  /// Nothing if it is absent, outdated or damaged.
  std::optional<std::string> read() const;
  /// Does nothing where the store is read-only or full.
  void write(std::string bytes) const;

  /// Removes those whose run file has gone.
  static void removeOrphans(const fs::path& store, const std::set<std::string>& runFiles);

private:
  std::string checksumOf(std::string_view bytes) const;

  fs::path path;
  std::string source; ///< Stands for the run file and the code.
};

} // namespace irfarm::store
