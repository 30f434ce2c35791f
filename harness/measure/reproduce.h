#pragma once

#include "harness/plan/commands.h"

namespace irfarm::measure {

/// One shell line that makes the job's input again in a new folder, and repeats `step` on it, with
/// any check. `inputFolder` is where the job's own input lay.
std::string reproduceCommand(const plan::Plan& plan, const plan::Job& job, record::Step step,
                             const std::filesystem::path& inputFolder);

} // namespace irfarm::measure
