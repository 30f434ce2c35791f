#pragma once

#include "harness/judge/causes.h"
#include "harness/report/groups.h"
#include "harness/report/json_parts.h"
#include "harness/report/terminal.h"

namespace irfarm::report {

using Explained = std::shared_ptr<const judge::Explanation>;

/// That of its lead, or else of any of its cases or its growth. It may be null.
Explained explanationOf(const Group& group);

/// "Cause: f (45% of the change, n^2.00), then g (30%)." Nothing if none is sure.
std::string causesText(const Explained& explanation);
/// A total has those of one of its cases. Nothing if that is a finding itself.
std::string causesText(const judge::Comparison& comparison, const judge::Row& total);
std::string pathText(const judge::Cause& cause);
Json causesJson(const Explained& explanation);

/// What was explained, in a phrase, with its explanation. Findings come first, then ladders, and
/// with `all`, cases that did not regress. Each has a tree or a first cause that no earlier one
/// has.
std::vector<std::pair<std::string, Explained>> explanationsIn(const judge::Comparison& comparison,
                                                              bool all);

/// Each with its causes in full, or else the functions that moved most.
std::string explanationsText(const judge::Comparison& comparison, Style style);

/// "main;f;g BASE HEAD" for each stack, in microseconds, as difffolded.pl writes it. With several
/// trees, each is below a frame that names its case.
std::string foldedStacks(const judge::Comparison& comparison);

} // namespace irfarm::report
