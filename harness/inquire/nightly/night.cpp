#include "harness/inquire/nightly/night.h"

#include <ranges>

namespace irfarm::nightly {

using stats::Verdict;

std::set<std::string> Check::alarms() const {
  std::set<std::string> workloads;
  const auto note = [&](const auto& rows) {
    for (const auto& row : rows)
      if (row.verdict == Verdict::Regressed && !accepted.contains(row.workload))
        workloads.insert(row.workload);
  };
  note(comparison.rows);
  note(comparison.scaling);
  // The suite's total follows its workloads, so it alarms only if none of them regressed.
  const auto isWorse = [](const judge::Row& row) {
    return row.verdict == Verdict::Regressed && !row.workload.empty();
  };
  const bool isExplained = std::ranges::any_of(comparison.rows, isWorse) ||
                           std::ranges::any_of(comparison.totals, isWorse);
  note(comparison.totals);
  if (isExplained)
    workloads.erase("");
  return workloads;
}

bool Night::alarms() const {
  return std::ranges::any_of(checks, [](const Check& check) { return !check.alarms().empty(); });
}

Verdict Night::verdict() const {
  if (alarms())
    return Verdict::Regressed;
  Verdict worst = isIncomplete() ? Verdict::Missing : Verdict::Unchanged;
  for (const Check& check : checks) {
    const auto note = [&](auto&& rows) {
      for (const auto& row : rows)
        if (const Verdict own = *std::optional(row.verdict);
            own != Verdict::Regressed && (own > Verdict::Missing || isIncomplete()))
          worst = std::min(worst, own);
    };
    if (!check.isAnchor) {
      note(check.comparison.rows | std::views::filter(judge::counts));
      note(check.comparison.totals | std::views::filter(judge::counts));
      note(check.comparison.scaling);
    }
  }
  return worst;
}

} // namespace irfarm::nightly
