#pragma once

#include "harness/lab/measure/inputs.h"

namespace irfarm::measure {

/// `launch` under irfarm-profiler, which adds to the file `recordings`.
launcher::Launch profiled(launcher::Launch launch, const fs::path& recordings, double hertz);
/// Names those, on the task's cores. Throws std::runtime_error.
model::Profiles readStacks(Workspace& workspace, const Task& task, const fs::path& recordings);

/// `launch` under irfarm-profiler, which adds to the subject's recordings in the input's folder.
launcher::Launch profiled(launcher::Launch launch, const Task& task, const Input& input,
                          std::uint32_t subject);

/// `launch` with the option that has it write its kernels' times, as one more recording.
launcher::Launch listingKernels(launcher::Launch launch, const std::string& option,
                                const Task& task, const Input& input, std::uint32_t subject);

/// Names those recordings, and removes them. Throws std::runtime_error.
model::Profiles collectProfiles(Workspace& workspace, const Task& task, const Input& input,
                                std::uint32_t subject);

} // namespace irfarm::measure
