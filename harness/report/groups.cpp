#include "harness/report/groups.h"

#include "harness/base/support/text.h"
#include "harness/report/causes.h"
#include "harness/report/wording.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::report {

using namespace judge;
using stats::Verdict;

namespace {

constexpr std::size_t casesNamed = 4;

double amountOf(const Row& row) {
  const double amount = std::abs(row.level[Head] - row.level[Base]);
  return std::isnan(amount) ? 0 : amount;
}

/// Comparable between series. A new failure comes first, then a count that left zero, then ratios.
double weightOf(const Group& group) {
  if (!group.lead)
    return 0;
  if (group.lead->logRatio)
    return std::abs(group.lead->logRatio->value);
  if (!stats::isChange(group.verdict))
    return 0;
  return group.isBroken() ? std::numeric_limits<double>::infinity()
                          : std::numeric_limits<double>::max();
}

/// Within a workload: what broke, the totals, their phases, and then the rest. Phases go by the
/// time that they gained or lost, so that a nested one follows the one that holds it.
std::pair<int, double> placeOf(const Group& group) {
  if (!stats::isChange(group.verdict) || group.isBroken())
    return {0, 0};
  if (isTotal(*group.series))
    return {1, -weightOf(group)};
  if (group.series->unit == "s" && group.series->precision == model::Precision::Timer)
    return {2, group.lead ? -amountOf(*group.lead) : 0};
  return {3, -weightOf(group)};
}

void sortByWeight(std::vector<Group>& groups) {
  std::map<std::pair<Verdict, std::string>, std::pair<double, std::size_t>> workloadRanks;
  for (const Group& group : groups) {
    auto& [rank, arrival] =
        workloadRanks.try_emplace({group.verdict, group.workload}, 0, workloadRanks.size())
            .first->second;
    if (stats::isChange(group.verdict))
      rank = std::min(rank, -weightOf(group));
  }
  std::multimap<std::tuple<Verdict, std::pair<double, std::size_t>, std::pair<int, double>>, Group>
      sorted;
  for (Group& group : groups) {
    const std::tuple key(group.verdict, workloadRanks.at({group.verdict, group.workload}),
                         placeOf(group));
    sorted.emplace(key, std::move(group));
  }
  groups.clear();
  for (auto& [key, group] : sorted)
    groups.push_back(std::move(group));
}

std::string otherCasesText(const Group& group) {
  std::vector<std::string> names;
  std::vector<double> logRatios;
  for (const Row* row : group.rows)
    if (row != group.lead) {
      names.push_back(row->part());
      if (row->logRatio)
        logRatios.push_back(row->logRatio->value);
    }
  if (names.empty())
    return "";
  const bool areSizes = group.lead->size > 0;
  std::string text = areSizes ? "Also at " : "Also in ";
  if (names.size() > casesNamed)
    text += countOf(names.size(), areSizes ? "other size" : "other file");
  else if (names.size() == 1)
    text += names.front();
  else
    text += fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
  if (!logRatios.empty()) {
    const auto [least, most] = std::ranges::minmax(logRatios);
    text += ": " + changeText(least);
    if (changeText(most) != changeText(least))
      text += " to " + changeText(most);
  }
  return text + '.';
}

std::string growthText(const ScalingRow& row) {
  return fmt::format("went from {} to {}{}.", exponentText(row.baseExponent),
                     exponentText(row.headExponent), row.superlinear ? ", worse than linear" : "");
}

/// For `--only`, which takes a pattern.
std::string literalGlob(const std::string& name) {
  std::string glob;
  for (const char letter : name) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos)
      glob += '\\';
    glob += letter;
  }
  return glob;
}

} // namespace

bool Group::isBroken() const { return lead && judge::isBroken(*lead); }

std::vector<Group> groupFindings(const Comparison& comparison) {
  std::vector<Group> groups;
  using Key = std::tuple<Verdict, std::string, std::string, model::Metric, std::string>;
  std::map<Key, std::size_t> places;
  const auto groupOf = [&](Verdict verdict, const auto& row, const std::string& cause) -> Group& {
    const auto [place, isNew] = places.try_emplace(
        {verdict, row.workload, row.series->phase, row.series->metric, cause}, groups.size());
    if (isNew)
      groups.push_back({verdict, row.workload, row.series});
    return groups[place->second];
  };
  for (const Row& row : comparison.rows) {
    if (!counts(row))
      continue;
    const bool isBroken = judge::isBroken(row);
    Group& group = groupOf(*row.verdict, row, isBroken ? remarkText(row) : "");
    group.rows.push_back(&row);
    // Of those that broke, the first is the smallest to debug.
    if (!group.lead || (!isBroken && amountOf(row) >= amountOf(*group.lead)))
      group.lead = &row;
  }
  for (const ScalingRow& row : comparison.scaling)
    if (stats::isChange(row.verdict))
      groupOf(row.verdict, row, "").scaling = &row;
  sortByWeight(groups);
  return groups;
}

std::vector<const Row*> oneSidedRows(const Comparison& comparison) {
  const auto levelOf = [](const Row& row) { return std::fmax(row.level[Base], row.level[Head]); };
  std::vector<const Row*> rows;
  std::map<std::pair<std::string, const model::Series*>, std::size_t> places;
  for (const Row& row : comparison.unjudged) {
    const bool isBrief = row.series->isTooShort(levelOf(row));
    if (isBrief || std::isnan(row.level[Base]) == std::isnan(row.level[Head]))
      continue;
    const auto [place, isNew] = places.try_emplace({row.workload, row.series}, rows.size());
    if (isNew)
      rows.push_back(&row);
    else if (levelOf(row) >= levelOf(*rows[place->second]))
      rows[place->second] = &row;
  }
  return rows;
}

std::string restText(const Group& group) {
  std::string text = otherCasesText(group);
  if (group.scaling)
    text += (text.empty() ? "Growth " : " Growth ") + growthText(*group.scaling);
  if (const std::string causes = causesText(explanationOf(group)); !causes.empty())
    text += (text.empty() ? "" : " ") + causes;
  return text;
}

std::string groupText(const Group& group) {
  if (!group.lead)
    return fmt::format("the growth of {} of {} {}", seriesText(*group.series), group.workload,
                       growthText(*group.scaling));
  const std::string rest = restText(group);
  return rowText(*group.lead) + '.' + (rest.empty() ? "" : ' ' + rest);
}

std::string reproduceCommand(const Comparison& comparison, const Group& group) {
  if (comparison.suitePath.empty())
    return "";
  std::vector<std::string> words{"irfarm", "run", comparison.suitePath};
  const auto addOnce = [&](const std::string& option, const std::string& value) {
    // Joined, a value that starts with a dash is not taken for an option.
    const std::vector<std::string> pair =
        value.starts_with('-') ? std::vector{option + '=' + value} : std::vector{option, value};
    if (!value.empty() && std::ranges::search(words, pair).empty())
      words.insert(words.end(), pair.begin(), pair.end());
  };
  for (const model::Subject& subject : comparison.subjects) {
    addOnce("--subject", subject.commit.empty() ? subject.name : subject.variant);
    if (!subject.commit.empty())
      addOnce("--rev", subject.depth > 0 ? subject.commit.substr(0, 12) : "WORKTREE");
  }
  addOnce("--only", literalGlob(group.scaling ? group.workload : group.lead->name()));
  return shellJoin(words);
}

} // namespace irfarm::report
