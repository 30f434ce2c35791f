#include "harness/report/bisect_report.h"

#include "harness/base/support/text.h"
#include "harness/report/causes.h"
#include "harness/report/json_parts.h"
#include "harness/report/report.h"
#include "harness/report/table.h"
#include "harness/report/wording.h"

#include <fmt/format.h>
#include <ranges>

namespace irfarm::report {

using namespace bisect;
using git::shortHash;

namespace {

constexpr std::size_t commitsShown = 12;

const char* outcomeOf(const Bisection& bisection) {
  if (bisection.culprit())
    return "culprit";
  if (bisection.fork)
    return "diverged";
  const bool isHidden =
      bisection.blames.size() == 1 && bisection.blames.front().kind == Blame::Kind::Hidden;
  return isHidden ? "hidden" : "spread";
}

const char* verbOf(bool isGain) { return isGain ? "improved" : "regressed"; }

std::string commitText(const git::Commit& commit) {
  return fmt::format("{} {} ({})", shortHash(commit.hash), commit.title, commit.author);
}

Explained explanationOf(const Blame& blame) { return blame.row ? blame.row->explanation : nullptr; }

std::string blameText(const Blame& blame, Style style) {
  std::string text;
  if (blame.kind == Blame::Kind::Hidden)
    text = style.paragraph("One of these, which could not be told apart:", 2);
  else if (blame.kind == Blame::Kind::Gradual)
    text = style.paragraph("Gradually over these, none of which was shown to change it alone:", 2);
  const std::size_t indent = text.empty() ? 2 : 4;
  for (std::size_t index = 0; index < blame.commits.size(); ++index)
    if (index + 1 < commitsShown || index + 1 == blame.commits.size())
      text += style.paragraph(commitText(blame.commits[index]), indent);
    else if (index + 1 == commitsShown)
      text += style.paragraph(
          fmt::format("and {} more, up to", blame.commits.size() - commitsShown), indent);
  if (blame.row)
    text += style.paragraph(
        fmt::format("Confirmed against {}: {}", shortHash(blame.before.hash), rowText(*blame.row)),
        4);
  if (const Explained explanation = explanationOf(blame); !judge::causesOf(explanation).empty())
    text += style.paragraph(causesText(explanation), 4);
  for (const TouchedLines& lines : blame.touched | std::views::take(commitsShown))
    text += style.paragraph(
        fmt::format("It changed {}:{}{}, in {}", lines.file, lines.first,
                    lines.last > lines.first ? fmt::format("-{}", lines.last) : "", lines.function),
        4);
  return text;
}

Json commitJson(const git::Commit& commit) {
  return {{"commit", commit.hash}, {"title", commit.title}, {"author", commit.author}};
}

Json blameJson(const Blame& blame) {
  constexpr std::array kinds{"confirmed", "hidden", "gradual"};
  Json commits = Json::array();
  for (const git::Commit& commit : blame.commits)
    commits.push_back(commitJson(commit));
  return {{"kind", kinds[static_cast<std::size_t>(blame.kind)]},
          {"commits", std::move(commits)},
          {"against", orNull(blame.before.hash)},
          {"pair", blame.row ? toJson(*blame.row) : Json()},
          {"causes", causesJson(explanationOf(blame))},
          {"touched", listOf(blame.touched, [](const TouchedLines& lines) -> Json {
             return {{"function", lines.function},
                     {"file", lines.file},
                     {"first", lines.first},
                     {"last", lines.last}};
           })}};
}

} // namespace

std::string bisectionSummary(const Bisection& bisection) {
  const judge::Row& row = bisection.target;
  const std::string what =
      fmt::format("{}{}{}", row.failures.empty() ? seriesText(*row.series) + " of " : "",
                  row.label(), bisection.variant.empty() ? "" : " under " + bisection.variant);
  if (const git::Commit* culprit = bisection.culprit())
    return fmt::format("{} {} {}", shortHash(culprit->hash),
                       row.failures.empty() ? verbOf(bisection.isGain) : "broke", what);
  if (bisection.fork)
    return fmt::format("{} {} in {} after the two lines parted at {}",
                       shortHash(bisection.good.hash), bisection.isGain ? "lost" : "gained", what,
                       shortHash(bisection.fork->hash));
  const std::size_t count = bisection.candidates().size();
  if (std::string_view(outcomeOf(bisection)) == "hidden")
    return fmt::format("one of {} {} {}", countOf(count, "commit"), verbOf(bisection.isGain), what);
  return fmt::format("the change in {} is spread over {}", what, countOf(count, "commit"));
}

std::string reachText(const Bisection& bisection) {
  return bisection.workloads.size() > 1
             ? fmt::format("It also {} {}.", verbOf(bisection.isGain),
                           fmt::join(std::span(bisection.workloads).subspan(1), ", "))
             : "";
}

std::string bisectionText(const Bisection& bisection, Style style) {
  std::string text = style.headline(std::string(bisection.culprit() ? "" : "NO SINGLE ") +
                                        (bisection.isGain ? "CAUSE" : "CULPRIT"),
                                    bisectionSummary(bisection));
  for (const Blame& blame : bisection.blames)
    text += blameText(blame, style);
  text += style.paragraph(fmt::format("From {} to {}: {}", shortHash(bisection.good.hash),
                                      shortHash(bisection.bad.hash), rowText(bisection.target)),
                          2);
  if (const std::string reach = reachText(bisection); !reach.empty())
    text += style.paragraph(reach, 2);
  for (const Skip& skip : bisection.skipped)
    text +=
        style.paragraph(fmt::format("Skipped {}: {}", shortHash(skip.commit.hash), skip.reason), 2);
  return text;
}

Json toJson(const Bisection& bisection) {
  Json json{{"outcome", outcomeOf(bisection)},
            {"culprit", bisection.culprit() ? Json(bisection.culprit()->hash) : Json()},
            {"candidates", Json::array()},
            {"good", bisection.good.hash},
            {"bad", bisection.bad.hash},
            {"fork", bisection.fork ? Json(bisection.fork->hash) : Json()},
            {"subject", orNull(bisection.variant)},
            {"followed", toJson(bisection.target)},
            {"workloads", bisection.workloads},
            {"steps", Json::array()},
            {"skipped", Json::array()},
            {"probes", bisection.probes}};
  for (const git::Commit& commit : bisection.candidates())
    json["candidates"].push_back(commit.hash);
  for (const Blame& blame : bisection.blames)
    json["steps"].push_back(blameJson(blame));
  for (const Skip& skip : bisection.skipped)
    json["skipped"].push_back({{"commit", skip.commit.hash}, {"reason", skip.reason}});
  return json;
}

std::string inquiryText(const Inquiry& inquiry, Style style) {
  const char* noun = inquiry.isGain ? "improvement" : "regression";
  if (!inquiry.bisection) {
    const bool hasGain = !inquiry.isGain && inquiry.ends.verdict() == stats::Verdict::Improved;
    return style.headline(
               "NOTHING TO BISECT",
               fmt::format("no {} {} from {} to {}{}", noun,
                           inquiry.isOpen() ? "could be measured" : "was found",
                           shortHash(inquiry.good.hash), shortHash(inquiry.bad.hash),
                           hasGain ? ". --improvement finds the commit that gained" : "")) +
           '\n' + textReport(inquiry.ends, style);
  }
  std::string text = bisectionText(*inquiry.bisection, style);
  if (!inquiry.others.empty())
    text +=
        style.paragraph(fmt::format("Also {}, and not explained by that: {}. --only follows one.",
                                    verbOf(inquiry.isGain), fmt::join(inquiry.others, ", ")));
  if (!inquiry.otherVariants.empty())
    text += style.paragraph(fmt::format("There is {} {} under {} too. --subject follows one.",
                                        inquiry.isGain ? "an" : "a", noun,
                                        fmt::join(inquiry.otherVariants, ", ")));
  return text + fmt::format("{} probed, with {}.\n", countOf(inquiry.bisection->probes, "commit"),
                            countOf(inquiry.builds, "build"));
}

std::string inquiryJson(const Inquiry& inquiry) {
  Json json{{"schema", 1},
            {"outcome", inquiry.isOpen() ? "incomplete" : "none"},
            {"culprit", nullptr},
            {"candidates", Json::array()},
            {"good", inquiry.good.hash},
            {"bad", inquiry.bad.hash}};
  if (inquiry.bisection)
    json.update(toJson(*inquiry.bisection));
  json["sought"] = verbOf(inquiry.isGain);
  json["other_workloads"] = inquiry.others;
  json["other_subjects"] = inquiry.otherVariants;
  json["builds"] = inquiry.builds;
  json["comparison"] = toJson(inquiry.ends);
  return toText(json);
}

} // namespace irfarm::report
