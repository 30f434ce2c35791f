#pragma once

#include "harness/base/support/process.h"
#include "harness/define/suite/suite.h"

namespace irfarm::build {

/// This process's variables, less those that only describe its job, terminal or host.
Environment lastingEnvironment();
/// For a build: `lasting`, which may be another rank's, and this process's other variables.
Environment environmentWith(Environment lasting);

/// What is known before a build to decide its result, apart from the commit: its settings, scripts,
/// environment, compilers and processor. One fact to a line, with hashes for values. Throws
/// InputError if the `toolchain` command fails.
std::string describeRecipe(const suite::Build& settings, const std::filesystem::path& suiteFolder,
                           const Environment& lasting);

} // namespace irfarm::build
