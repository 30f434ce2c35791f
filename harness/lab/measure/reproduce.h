#pragma once

#include "harness/define/plan/commands.h"

namespace irfarm::measure {

/// One shell line that makes the job's input again in a new folder, and repeats its step on it,
/// with any check. `inputFolder` is where the job's own input lay.
std::string reproduceCommand(const plan::Experiment& experiment, const plan::SampleSetup& setup,
                             const std::filesystem::path& inputFolder);

} // namespace irfarm::measure
