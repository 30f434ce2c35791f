#pragma once

#include "compiler/schedule/core/problem.h"

namespace irfarm::compiler::schedule {

/// Searches for any order that meets the overlap limits, by backtracking over the risky nodes. It
/// finds one if there is one, unless it uses up `allowance`, which counts the nodes it looks at.
bool searchValidOrder(const Problem& problem, std::int64_t& allowance, Order& order);

} // namespace irfarm::compiler::schedule
