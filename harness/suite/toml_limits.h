#pragma once

#include "harness/suite/problems.h"

namespace irfarm::suite {

/// Raises `problems` for text that would overflow the parser's stack, or take it quadratic time.
void checkTomlLimits(std::string_view text, Problems& problems);

} // namespace irfarm::suite
