#pragma once

#include "harness/lab/build/cache.h"
#include "harness/lab/build/command_runner.h"
#include "harness/lab/git/repository.h"

namespace irfarm::build {

/// Makes `folder` hold exactly `commit` of the repository at `origin`, with its submodules. It is a
/// repository of its own that borrows objects, so `origin` is only read. Where `folder` holds an
/// earlier checkout, files that are the same keep their times.
void checkOut(const fs::path& origin, const std::string& commit, const fs::path& folder,
              Cache& cache, const CommandRunner& steps);

/// Downloads what checking out those commits would, for nodes that have no network.
void prefetch(const git::Repository& origin, const std::vector<std::string>& commits, Cache& cache,
              const CommandRunner& steps);

} // namespace irfarm::build
