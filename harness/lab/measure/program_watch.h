#pragma once

#include "harness/base/support/files.h"
#include "harness/model/run.h"

#include <array>
#include <map>
#include <set>

namespace irfarm::measure {

/// Notices when a file that is part of a subject changes during a run, as this node sees it.
class ProgramWatch {
public:
  /// Adds one that was hashed elsewhere. A node may have its own version, as of the C library, if
  /// that is older than the run.
  void expect(const model::Binary& binary, double runStarted);

  /// Fills in the hashes of files that a sample has just used, and watches the programs among them.
  /// Returns those that it has not returned before.
  std::vector<model::Binary> learn(std::vector<model::Binary> binaries);

  /// One whose content is no longer what it was, or an empty path.
  fs::path findChanged();

private:
  /// What a change to a file alters, without reading it. All zero if there is no file.
  using Stamp = std::array<std::int64_t, 4>;
  struct Known {
    Stamp stamp{};
    std::optional<std::uint64_t> hash;
  };

  static Stamp stampOf(const fs::path& path);

  std::map<std::string, Known> programs;
  std::map<std::string, std::optional<std::uint64_t>> dataHashes;
  std::set<std::pair<std::uint32_t, std::string>> reported; ///< Subjects and paths.
};

} // namespace irfarm::measure
