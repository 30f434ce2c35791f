#pragma once

#include "harness/lab/launcher/launcher.h"
#include "harness/model/run.h"

namespace irfarm::measure {

/// The files that one side of a watched pair used.
struct Trace {
  std::uint32_t subject = 0;
  std::vector<launcher::Access> accesses;
};

/// What a watched pair did outside the folders that are private to its sides.
struct FileUsage {
  model::Writes writes = model::Writes::Unwatched;
  fs::path sharedFile; ///< One that a side wrote and the other used, or empty.
  /// What the subjects used and did not write themselves, without hashes.
  std::vector<model::Binary> binaries;
};

/// `scratch` is the rank's own folder, and holds `privateFolders`.
FileUsage fileUsageOf(const std::vector<Trace>& traces, const fs::path& scratch,
                      const std::vector<fs::path>& privateFolders);

} // namespace irfarm::measure
