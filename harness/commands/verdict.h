#pragma once

#include "harness/commands/commands.h"
#include "harness/judge/comparison.h"

namespace irfarm::commands {

using Sides = std::array<judge::MeasuredSubject, 2>;

/// Writes one report of the comparisons, each of which is between its `sides`, and returns the exit
/// status of a gate.
int emitVerdict(std::span<const judge::Comparison> comparisons, std::span<const Sides> sides,
                const ReportOptions& options);

} // namespace irfarm::commands
