#pragma once

#include "harness/base/support/process.h"
#include "harness/lab/build/cache.h"

#include <functional>

namespace irfarm::build {

/// Whether git reads `repo` as a URL, scp's `host:path` included.
bool isUrl(std::string_view repo);

/// The cache's bare clone of `url`, with its branches and tags. If there is none yet, `run` is
/// given the git command that makes it, and must throw if that fails.
fs::path mirrorOf(const std::string& url, Cache& cache, const std::function<void(Process)>& run,
                  int cancelFd = -1);

} // namespace irfarm::build
