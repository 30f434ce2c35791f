#pragma once

#include "harness/judge/comparison.h"

namespace irfarm::report {

/// For a terminal or a log. Without `showAll`, each finding has one row, and unchanged phases,
/// counters and memory are only counted.
std::string textReport(const judge::Comparison& comparison, bool showAll);

/// Short enough for a comment on a pull request.
std::string markdownReport(const judge::Comparison& comparison);

/// With `strict`, an inconclusive series is an error, and otherwise skipped.
std::string junitReport(const judge::Comparison& comparison, bool strict);

/// Strict JSON, with every row.
std::string jsonReport(const judge::Comparison& comparison);

} // namespace irfarm::report
