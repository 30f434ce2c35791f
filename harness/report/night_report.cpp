#include "harness/report/night_report.h"

#include "harness/base/support/text.h"
#include "harness/report/bisect_report.h"
#include "harness/report/json_parts.h"
#include "harness/report/report.h"
#include "harness/report/table.h"
#include "harness/report/wording.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::report {

using namespace nightly;
using git::shortHash;

namespace {

Json controlJson(const Control& control) {
  Json rows = Json::array();
  for (const judge::Row& row : control.falseChanges)
    rows.push_back(toJson(row));
  return {{"series", control.series},
          {"typical", std::expm1(control.typical)},
          {"largest", std::expm1(control.largest)},
          {"false_changes", std::move(rows)}};
}

/// One sentence for each range and reason.
std::vector<std::string> owedTexts(const Night& night) {
  constexpr std::size_t casesShown = 5;
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<const PendingCase*>>
      groups;
  for (const PendingCase& owed : night.owed)
    groups[{owed.pending.from, owed.pending.isOpen() ? owed.pending.since : owed.pending.to,
            owed.pending.reason}]
        .push_back(&owed);
  std::vector<std::string> texts;
  for (const auto& [key, group] : groups) {
    const auto& [from, to, reason] = key;
    std::vector<std::string> names;
    for (const PendingCase* owed : std::span(group).first(std::min(group.size(), casesShown)))
      names.push_back(fmt::format(
          "{}{}{}", owed->item.name(), owed->pending.phase.empty() ? "" : " " + owed->pending.phase,
          owed->item.variant.empty() ? "" : " under " + owed->item.variant));
    if (group.size() > casesShown)
      names.push_back(fmt::format("{} more", group.size() - casesShown));
    const std::string range =
        (from.empty() || from == to ? "" : shortHash(from) + "..") + shortHash(to);
    texts.push_back(
        printable(fmt::format("Still owed, for {}{}: {}, because {}. Each night tries "
                              "again, until `irfarm acknowledge {}`.",
                              range, group.front()->pending.isOpen() ? " and later" : "",
                              fmt::join(names, ", "), reason, range)));
  }
  return texts;
}

Json owedJson(const PendingCase& owed) {
  return {{"subject", orNull(owed.item.variant)},
          {"workload", owed.item.workload},
          {"case", owed.item.label},
          {"phase", orNull(owed.pending.phase)},
          {"from", orNull(owed.pending.from)},
          {"to", orNull(owed.pending.to)},
          {"reason", owed.pending.reason}};
}

} // namespace

std::vector<std::string> controlTexts(const Control& control) {
  std::string text = "Noise: two copies of one build";
  if (!std::isnan(control.typical))
    text += fmt::format(" differed in total time by {:.1f}% typically and {:.1f}% at most, and",
                        100 * std::expm1(control.typical), 100 * std::expm1(control.largest));
  std::vector texts{fmt::format("{} showed {} in {} series.", text,
                                countOf(control.falseChanges.size(), "false change"),
                                control.series)};
  for (const judge::Row& row : control.falseChanges)
    texts.push_back(rowText(row));
  if (!control.falseChanges.empty())
    texts.emplace_back("Changes of that size in those series are not to be trusted tonight.");
  return texts;
}

std::vector<std::string> notesOf(const Night& night) {
  std::vector<std::string> notes;
  if (!night.stopReason.empty())
    notes.push_back("The night " + night.stopReason + ". The next one goes on from here.");
  notes.insert(notes.end(), night.notes.begin(), night.notes.end());
  std::ranges::move(owedTexts(night), std::back_inserter(notes));
  for (const Check& check : night.checks)
    if (!check.accepted.empty())
      notes.push_back(
          fmt::format("Acknowledged, and so no alarm: {}.", fmt::join(check.accepted, ", ")));
  return notes;
}

std::string quietAnchorText(const Check& check) {
  const stats::Verdict verdict = check.comparison.verdict();
  return check.isAnchor && verdict != stats::Verdict::Regressed
             ? fmt::format("Against the older anchor {}: {}.", check.comparison.base,
                           verdictText(verdict))
             : "";
}

std::string nightVerdict(const Night& night) {
  const stats::Verdict verdict = night.verdict();
  return !night.last && verdict > stats::Verdict::Missing ? "baseline" : verdictText(verdict);
}

std::string nightSummary(const Night& night) {
  std::string text = fmt::format("{} on {}, {}{}: {}", night.suite, night.branch,
                                 night.last ? shortHash(night.last->hash) + ".." : "",
                                 shortHash(night.head.hash), nightVerdict(night));
  std::vector<std::string> causes;
  std::set<std::string> culprits; // One may be found under each subject.
  for (const Check& check : night.checks)
    for (const bisect::Bisection& bisection : check.bisections)
      if (!std::ranges::all_of(
              bisection.workloads,
              [&](const std::string& each) { return check.accepted.contains(each); }) &&
          (!bisection.culprit() || culprits.insert(bisection.culprit()->hash).second))
        causes.push_back(bisectionSummary(bisection));
  if (!causes.empty())
    text += "; " + causes.front();
  if (causes.size() > 1)
    text += fmt::format(", and {} more", causes.size() - 1);
  return printable(text);
}

std::string nightText(const Night& night, Style style) {
  std::string text = style.paragraph(nightSummary(night));
  for (const std::string& note : notesOf(night))
    text += style.paragraph(note);
  for (const Check& check : night.checks)
    for (const bisect::Bisection& bisection : check.bisections)
      text += '\n' + bisectionText(bisection, style);
  if (night.control) {
    const std::vector<std::string> texts = controlTexts(*night.control);
    text += '\n' + style.paragraph(texts.front());
    for (const std::string& detail : std::span(texts).subspan(1))
      text += style.paragraph(detail, 2);
  }
  for (const Check& check : night.checks) {
    const std::string quiet = quietAnchorText(check);
    text += '\n';
    if (check.isAnchor && quiet.empty())
      text += style.paragraph("Creep or an older change, which no single night showed:");
    text += quiet.empty() ? textReport(check.comparison, style) : style.paragraph(quiet);
  }
  return text;
}

std::string nightJson(const Night& night) {
  Json json{{"schema", 1},
            {"suite", night.suite},
            {"branch", night.branch},
            {"base", night.last ? Json(night.last->hash) : Json()},
            {"head", night.head.hash},
            {"verdict", nightVerdict(night)},
            {"complete", !night.isIncomplete()},
            {"summary", nightSummary(night)},
            {"stopped", orNull(night.stopReason)},
            {"notes", night.notes},
            {"control", night.control ? controlJson(*night.control) : Json()},
            {"owed", Json::array()},
            {"checks", Json::array()}};
  for (const PendingCase& owed : night.owed)
    json["owed"].push_back(owedJson(owed));
  for (const Check& check : night.checks) {
    Json bisections = Json::array();
    for (const bisect::Bisection& bisection : check.bisections)
      bisections.push_back(toJson(bisection));
    json["checks"].push_back({{"subject", orNull(check.variant)},
                              {"anchor", check.isAnchor},
                              {"acknowledged", check.accepted},
                              {"bisections", std::move(bisections)},
                              {"comparison", toJson(check.comparison)}});
  }
  return toText(json);
}

} // namespace irfarm::report
