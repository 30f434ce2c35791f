#pragma once

#include "harness/define/suite/suite.h"

namespace irfarm::suite {

/// The entries of a compilation database, without names. `args` leaves out the compiler, the source
/// and whatever names an output, which a workload's command supplies. Throws InputError.
std::vector<InputFile> readCompileCommands(const std::filesystem::path& database);

} // namespace irfarm::suite
