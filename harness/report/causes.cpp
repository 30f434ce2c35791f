#include "harness/report/causes.h"

#include "harness/base/support/text.h"
#include "harness/report/table.h"
#include "harness/report/wording.h"

#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace irfarm::report {
namespace {

using namespace judge;

std::string secondsText(std::optional<double> seconds) {
  return seconds ? formatSeconds(*seconds) : "";
}

/// Empty unless it is a kernel.
std::string usageText(const Cause& cause) {
  const auto& [base, head] = cause.usage;
  if (!head)
    return "";
  const auto both = [&](std::uint32_t KernelUsage::* member) {
    return base && (*base).*member != (*head).*member
               ? fmt::format("{} → {}", (*base).*member, (*head).*member)
               : std::to_string((*head).*member);
  };
  return fmt::format("{} registers, {} B of spills and stack", both(&KernelUsage::registers),
                     both(&KernelUsage::localBytes));
}

Json usageJson(const std::optional<KernelUsage>& usage) {
  return usage ? Json{{"registers", usage->registers}, {"local_bytes", usage->localBytes}} : Json();
}

std::string causeTable(const Explanation& explanation, const Comparison& comparison, Style style) {
  Table table({"cause", ">share", ">" + comparison.base, ">" + comparison.head, ">growth"});
  for (const Cause& cause : explanation.causes)
    table.add({cause.function, fmt::format("{:.0f}%", 100 * cause.share), secondsText(cause.base),
               secondsText(cause.head), exponentText(cause.exponent)},
              style.isMarkdown || cause.usage[Head] ? usageText(cause) : pathText(cause));
  std::string text = table.render(2, style);
  if (style.isMarkdown)
    text += style.command(fmt::format("{}", fmt::join(explanation.causes.front().path, "\n")), 0);
  return text;
}

/// By their own time, with that of the libraries that they call.
std::string moversTable(const CallTree& tree, Style style) {
  constexpr std::size_t shown = 5;
  std::map<std::string, std::array<double, 2>> seconds;
  std::vector<std::size_t> owners(tree.nodes.size());
  for (std::size_t at = 1; at < tree.nodes.size(); ++at) {
    owners[at] = tree.nodes[at].function.kind == model::FunctionKind::Own
                     ? at
                     : owners[tree.nodes[at].parent];
    for (const Side side : {Base, Head})
      seconds[owners[at] == 0 ? "[unnamed]" : tree.nodes[owners[at]].function.name][side] +=
          tree.nodes[at].own[side];
  }
  std::multimap<double, std::string> byChange;
  for (const auto& [name, each] : seconds)
    byChange.emplace(-std::abs(each[Head] - each[Base]), name);
  Table table({"moved most", ">" + tree.sides[Base], ">" + tree.sides[Head]});
  for (std::size_t count = 0; const auto& [change, name] : byChange)
    if (count++ < shown)
      table.add({name, formatSeconds(seconds[name][Base]), formatSeconds(seconds[name][Head])});
  return table.render(2, style);
}

} // namespace

Explained explanationOf(const Group& group) {
  std::vector<Explained> all{group.lead ? group.lead->explanation : nullptr};
  for (const Row* row : group.rows)
    all.push_back(row->explanation);
  all.push_back(group.scaling ? group.scaling->explanation : nullptr);
  std::erase(all, nullptr);
  const auto sure =
      std::ranges::find_if(all, [](const Explained& each) { return !each->causes.empty(); });
  if (group.verdict != stats::Verdict::Regressed || all.empty())
    return nullptr;
  return sure == all.end() ? all.front() : *sure;
}

std::string causesText(const Explained& explanation) {
  constexpr std::size_t named = 3;
  std::string text;
  for (const Cause& cause : causesOf(explanation) | std::views::take(named))
    text += fmt::format("{} {} ({:.0f}%{}{}{})", text.empty() ? "Cause:" : ", then", cause.function,
                        100 * cause.share, text.empty() ? " of the change" : "",
                        cause.exponent ? ", " + exponentText(cause.exponent) : "",
                        cause.usage[Head] ? ", " + usageText(cause) : "");
  return text.empty() ? text : text + '.';
}

std::string causesText(const Comparison& comparison, const Row& total) {
  const auto isTold = [&](const Row& row) {
    return row.explanation == total.explanation && row.verdict == stats::Verdict::Regressed;
  };
  if (causesOf(total.explanation).empty() || std::ranges::any_of(comparison.rows, isTold))
    return "";
  return fmt::format("{} That is in {}.", causesText(total.explanation),
                     total.explanation->tree->label);
}

std::string pathText(const Cause& cause) { return fmt::format("{}", fmt::join(cause.path, " > ")); }

Json causesJson(const Explained& explanation) {
  return listOf(causesOf(explanation), [](const Cause& cause) -> Json {
    return {{"function", cause.function},
            {"path", cause.path},
            {"base", orNull(cause.base)},
            {"head", orNull(cause.head)},
            {"share", cause.share},
            {"exponent", orNull(cause.exponent)},
            {"base_kernel", usageJson(cause.usage[Base])},
            {"head_kernel", usageJson(cause.usage[Head])}};
  });
}

std::vector<std::pair<std::string, Explained>> explanationsIn(const Comparison& comparison,
                                                              bool all) {
  std::vector<std::pair<std::string, Explained>> found;
  const auto add = [&](std::string what, const Explained& explanation) {
    const auto isTold = [&](const auto& earlier) {
      return earlier.second->tree->label == explanation->tree->label &&
             (explanation->causes.empty()
                  ? earlier.second->tree == explanation->tree
                  : std::ranges::count(earlier.second->causes, explanation->causes.front().function,
                                       &Cause::function) > 0);
    };
    if (explanation && std::ranges::none_of(found, isTold))
      found.emplace_back(std::move(what), explanation);
  };
  for (const Group& group : groupFindings(comparison))
    if (group.lead)
      add(rowText(*group.lead), explanationOf(group));
  for (const Row& total : std::views::reverse(comparison.totals))
    if (total.explanation)
      add(fmt::format("{}, profiled on {}", rowText(total), total.explanation->tree->label),
          total.explanation);
  for (const ScalingRow& row : comparison.scaling)
    add(fmt::format("{} of {} grows as {}", seriesText(*row.series), row.workload,
                    exponentText(row.headExponent)),
        row.explanation);
  // A smaller size of a ladder that is told of already was profiled only for its exponents.
  std::set<std::string> told;
  for (const Row& row : comparison.rows)
    if (std::ranges::any_of(
            found, [&](const auto& each) { return each.second->tree->label == row.label(); }))
      told.insert(row.size > 0 ? row.workload : row.name());
  for (const Row& row : comparison.rows)
    if (all && !told.contains(row.size > 0 ? row.workload : row.name()))
      add(rowText(row), row.explanation);
  return found;
}

std::string explanationsText(const Comparison& comparison, Style style) {
  std::string text;
  for (const auto& [what, explanation] : explanationsIn(comparison, true))
    text +=
        (text.empty() ? "" : "\n") + style.paragraph(capitalised(what)) +
        (explanation->causes.empty() ? style.paragraph("No function is sure to be a cause.", 2) +
                                           moversTable(*explanation->tree, style)
                                     : causeTable(*explanation, comparison, style));
  return text;
}

std::string foldedStacks(const Comparison& comparison) {
  std::vector<const CallTree*> trees;
  for (const auto& [what, explanation] : explanationsIn(comparison, true))
    if (std::ranges::none_of(trees, [&, label = explanation->tree->label](const CallTree* each) {
          return each->label == label;
        }))
      trees.push_back(explanation->tree.get());
  const auto frameOf = [](const std::string& name) { return replaced(printable(name), ";", ","); };
  std::string text;
  for (const CallTree* tree : trees) {
    std::vector<std::string> stacks(tree->nodes.size(),
                                    trees.size() > 1 ? frameOf(tree->label) : "");
    for (std::size_t at = 0; at < stacks.size(); ++at) {
      const CallTree::Node& node = tree->nodes[at];
      if (at > 0)
        stacks[at] = stacks[node.parent] + (stacks[node.parent].empty() ? "" : ";") +
                     frameOf(node.function.name);
      if (node.own[Base] + node.own[Head] > 0)
        text += fmt::format("{} {:.0f} {:.0f}\n", stacks[at].empty() ? "[unseen]" : stacks[at],
                            1e6 * node.own[Base], 1e6 * node.own[Head]);
    }
  }
  return text;
}

} // namespace irfarm::report
