#pragma once

#include "harness/base/support/process.h"

namespace irfarm::measure {

/// Adds IRFARM_PAD to both, so that they have equal length: it shifts the stack, and with it
/// timing.
void padAlike(std::vector<std::string>& left, std::vector<std::string>& right);

} // namespace irfarm::measure
