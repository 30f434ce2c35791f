#pragma once

#include "compiler/phase/options.h"
#include "compiler/schedule/program.h"

namespace irfarm::compiler::schedule {

/// An order for every block, and its estimates.
struct Plan {
  Order orders;        ///< Each block's, at the place of its items.
  Cycles makespan = 0; ///< Of one call of each function that is public or has no caller.
  Cycles exposed = 0;
  Bytes peakBytes = 0;
};

/// Fails, with an error, if it finds no order that meets the overlap limits.
mlir::FailureOr<Plan> planProgram(const Program& program, const Options& options);

} // namespace irfarm::compiler::schedule
