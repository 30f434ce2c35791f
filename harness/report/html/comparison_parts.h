#pragma once

// The parts of a comparison's page, which a night's has too.

#include "harness/report/groups.h"
#include "harness/report/html/commit_links.h"

namespace irfarm::html {

/// Absent where the samples are not at hand.
using Sides = std::optional<std::array<judge::MeasuredSubject, 2>>;

/// Each side's commit, if it has one.
Markup commitsOf(const judge::Comparison& comparison, const CommitLinks& links);

/// The answer in a sentence, then `commits`, then the counts.
Markup overviewOf(const judge::Comparison& comparison, std::span<const report::Group> groups,
                  const Markup& commits);

/// The findings, failures and notes, and a place for the charts of the page's `index`th data.
Markup detailsOf(const judge::Comparison& comparison, std::span<const report::Group> groups,
                 std::size_t index);

/// What assets/comparison.js draws. Its rows begin with the comparison's, in their order.
std::string dataOf(const judge::Comparison& comparison, std::span<const report::Group> groups,
                   const Sides& sides);

} // namespace irfarm::html
