#pragma once

#include "harness/judge/comparison.h"

namespace irfarm::report {

/// For a terminal or a log. Without `showAll`, unchanged phases, counters and memory are only
/// counted.
std::string textReport(const judge::Comparison& comparison, bool showAll);

/// Strict JSON, with every row.
std::string jsonReport(const judge::Comparison& comparison);

} // namespace irfarm::report
