#pragma once

#include "harness/support/files.h"

#include <vector>

namespace irfarm::git {

/// Writes the work tree at `root` as a commit on top of HEAD that no ref names, and returns its
/// hash, which depends on the content and HEAD alone. It holds tracked files as they are now, and
/// untracked ones that are neither ignored nor under `leftOut`, in submodules too.
std::string snapshot(const fs::path& root, const std::vector<fs::path>& leftOut);

} // namespace irfarm::git
