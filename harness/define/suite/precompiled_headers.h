#pragma once

#include "harness/define/suite/suite.h"

namespace irfarm::suite {

/// A precompiled header belongs to the compiler that made it: another refuses it, or silently reads
/// the plain header instead. This takes each entry's out of its `args`, and notes the header, so
/// that each subject can make its own. `outputs` holds what each entry writes, or an empty path.
void separatePrecompiledHeaders(std::vector<InputFile>& entries,
                                const std::vector<std::filesystem::path>& outputs);

} // namespace irfarm::suite
