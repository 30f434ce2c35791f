#pragma once

#include "harness/cli/commands.h"
#include "harness/judge/comparison.h"

namespace irfarm::cli {

/// Writes the report of a comparison between `parties`, and returns the exit status of a gate.
int emitVerdict(const judge::Comparison& comparison, const std::array<judge::Party, 2>& parties,
                const ReportOptions& options);

} // namespace irfarm::cli
