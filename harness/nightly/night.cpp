#include "harness/nightly/night.h"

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
    const auto note = [&](const auto& rows) {
      for (const auto& row : rows)
        if (const Verdict own = *std::optional(row.verdict);
            own != Verdict::Regressed && (own > Verdict::Missing || isIncomplete()))
          worst = std::min(worst, own);
    };
    if (!check.isAnchor) {
      note(check.comparison.rows);
      note(check.comparison.scaling);
    }
  }
  return worst;
}

} // namespace irfarm::nightly
