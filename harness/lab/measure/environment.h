#pragma once

#include "harness/base/support/process.h"

namespace irfarm::measure {

/// Adds IRFARM_PAD to both, so that they have equal length: it shifts the stack, and with it
/// timing.
void padAlike(std::vector<std::string>& left, std::vector<std::string>& right);

/// Whether the process with that folder in /proc belongs to a side of a pair.
bool isPadded(const fs::path& process);

} // namespace irfarm::measure
