#pragma once

#include <map>
#include <string>
#include <vector>

namespace irfarm::measure {

using Environment = std::map<std::string, std::string>;

/// This process's environment without MPI's variables, under which a subject's own mpirun fails.
Environment inheritedEnvironment();

/// As NAME=VALUE, with `additions` taking precedence.
std::vector<std::string> listEnvironment(const Environment& inherited, Environment additions);

/// Adds IRFARM_PAD to both, so that they have equal length: it shifts the stack, and with it
/// timing.
void padAlike(std::vector<std::string>& left, std::vector<std::string>& right);

} // namespace irfarm::measure
