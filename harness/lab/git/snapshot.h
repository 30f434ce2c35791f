#pragma once

#include "harness/base/support/files.h"

#include <vector>

namespace irfarm::git {

struct WorkTree {
  fs::path root;
  std::vector<fs::path> leftOut; ///< Folders whose untracked files do not count.
  fs::path store;                ///< Takes the new objects, in `objects` and `lfs`.
};

/// Writes the work tree as a commit on top of HEAD that no ref names, and returns its hash, which
/// depends on the content and HEAD alone. It holds tracked files as they are now, and untracked
/// ones that are not ignored, in submodules too.
std::string snapshot(const WorkTree& work);

/// The hash of that content, less the untracked files that look like reports and logs.
std::string sourcesOf(const WorkTree& work);

} // namespace irfarm::git
