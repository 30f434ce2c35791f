#pragma once

// A report only lays out what the judge decided. groups.h gathers rows into findings, columns.h
// says what is shown of a row, and wording.h how a value is spelled. Each format here arranges
// those.

#include "harness/judge/comparison.h"
#include "harness/report/terminal.h"

namespace irfarm::report {

/// For a terminal or a log, unless the style is Markdown.
std::string textReport(const judge::Comparison& comparison, Style style);

/// Short enough for a comment on a pull request.
std::string markdownReport(const judge::Comparison& comparison);

/// With `strict`, an inconclusive series is an error, and otherwise skipped.
std::string junitReport(std::span<const judge::Comparison> comparisons, bool strict);

/// Strict JSON, with every row.
/// It is the worst of the comparisons. If there are several, it lists them all as well.
std::string jsonReport(std::span<const judge::Comparison> comparisons);

} // namespace irfarm::report
