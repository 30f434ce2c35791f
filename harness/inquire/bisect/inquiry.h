#pragma once

#include "harness/inquire/bisect/bisect.h"

namespace irfarm::bisect {

/// Compares the two in each lab, and follows the cheapest regression.
Inquiry inquire(std::span<const std::unique_ptr<lab::Lab>> labs, const git::Graph& graph,
                const git::Commit& good, const git::Commit& bad, const Options& options);

} // namespace irfarm::bisect
