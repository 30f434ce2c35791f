#pragma once

#include "harness/suite/suite.h"

namespace irfarm::build {

/// All but the commit that decides what a build makes: its settings, the content of its scripts,
/// and the toolchain. One fact to a line. Throws InputError if the `toolchain` command fails.
std::string describeRecipe(const suite::Build& settings, const std::filesystem::path& suiteFolder);

} // namespace irfarm::build
