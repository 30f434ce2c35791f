#pragma once

#include "compiler/schedule/block_problem.h"

namespace irfarm::compiler::schedule {

/// `--legacy scheduler`: a loop lists no resources, and demands a slot for every done inside it.
/// Returns false if a loop then needs more than the limit, so that the block cannot be scheduled.
bool useLegacyLoopDemands(const Program& program, const Program::Block& block,
                          const std::vector<Summary>& nests, Problem& problem);

} // namespace irfarm::compiler::schedule
