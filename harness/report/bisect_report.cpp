#include "harness/report/bisect_report.h"

#include "harness/report/json_parts.h"
#include "harness/report/report.h"
#include "harness/report/table.h"
#include "harness/report/wording.h"
#include "harness/support/text.h"

#include <fmt/format.h>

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
      bisection.steps.size() == 1 && bisection.steps.front().kind == Step::Kind::Hidden;
  return isHidden ? "hidden" : "spread";
}

std::string commitText(const git::Commit& commit) {
  return fmt::format("{} {} ({})", shortHash(commit.hash), commit.title, commit.author);
}

std::string stepText(const Step& step) {
  std::string text;
  if (step.kind == Step::Kind::Hidden)
    text = wrap("One of these, which could not be told apart:", 2);
  else if (step.kind == Step::Kind::Gradual)
    text = wrap("Gradually over these, none of which was shown to regress alone:", 2);
  const std::size_t indent = text.empty() ? 2 : 4;
  for (std::size_t index = 0; index < step.commits.size(); ++index)
    if (index + 1 < commitsShown || index + 1 == step.commits.size())
      text += wrap(commitText(step.commits[index]), indent);
    else if (index + 1 == commitsShown)
      text += wrap(fmt::format("and {} more, up to", step.commits.size() - commitsShown), indent);
  if (step.row)
    text += wrap(
        fmt::format("Confirmed against {}: {}", shortHash(step.before.hash), rowText(*step.row)),
        4);
  return text;
}

Json commitJson(const git::Commit& commit) {
  return {{"commit", commit.hash}, {"title", commit.title}, {"author", commit.author}};
}

Json stepJson(const Step& step) {
  constexpr std::array kinds{"confirmed", "hidden", "gradual"};
  Json commits = Json::array();
  for (const git::Commit& commit : step.commits)
    commits.push_back(commitJson(commit));
  return {{"kind", kinds[static_cast<std::size_t>(step.kind)]},
          {"commits", std::move(commits)},
          {"against", orNull(step.before.hash)},
          {"pair", step.row ? toJson(*step.row) : Json()}};
}

} // namespace

std::string bisectionSummary(const Bisection& bisection) {
  const judge::Row& row = bisection.target;
  const std::string what =
      fmt::format("{}{}{}", row.failures.empty() ? seriesText(*row.series) + " of " : "",
                  caseText(row), bisection.variant.empty() ? "" : " under " + bisection.variant);
  if (const git::Commit* culprit = bisection.culprit())
    return fmt::format("{} {} {}", shortHash(culprit->hash),
                       row.failures.empty() ? "regressed" : "broke", what);
  if (bisection.fork)
    return fmt::format("{} gained in {} after the two lines parted at {}",
                       shortHash(bisection.good.hash), what, shortHash(bisection.fork->hash));
  const std::size_t count = bisection.candidates().size();
  if (std::string_view(outcomeOf(bisection)) == "hidden")
    return fmt::format("one of {} regressed {}", countOf(count, "commit"), what);
  return fmt::format("the change in {} is spread over {}", what, countOf(count, "commit"));
}

std::string reachText(const Bisection& bisection) {
  return bisection.workloads.size() > 1
             ? fmt::format("It also regressed {}.",
                           fmt::join(std::span(bisection.workloads).subspan(1), ", "))
             : "";
}

std::string bisectionText(const Bisection& bisection) {
  std::string text =
      wrap(fmt::format("{}: {}", bisection.culprit() ? "CULPRIT" : "NO SINGLE CULPRIT",
                       bisectionSummary(bisection)));
  for (const Step& step : bisection.steps)
    text += stepText(step);
  text += wrap(fmt::format("From {} to {}: {}", shortHash(bisection.good.hash),
                           shortHash(bisection.bad.hash), rowText(bisection.target)),
               2);
  if (const std::string reach = reachText(bisection); !reach.empty())
    text += wrap(reach, 2);
  for (const Skip& skip : bisection.skipped)
    text += wrap(fmt::format("Skipped {}: {}", shortHash(skip.commit.hash), skip.reason), 2);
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
  for (const Step& step : bisection.steps)
    json["steps"].push_back(stepJson(step));
  for (const Skip& skip : bisection.skipped)
    json["skipped"].push_back({{"commit", skip.commit.hash}, {"reason", skip.reason}});
  return json;
}

std::string inquiryText(const Inquiry& inquiry) {
  if (!inquiry.bisection)
    return wrap(fmt::format("NOTHING TO BISECT: no regression {} from {} to {}",
                            inquiry.ends.incomplete() ? "could be measured" : "was found",
                            shortHash(inquiry.good.hash), shortHash(inquiry.bad.hash))) +
           '\n' + textReport(inquiry.ends, false);
  std::string text = bisectionText(*inquiry.bisection);
  if (!inquiry.others.empty())
    text += wrap(fmt::format("Also regressed, and not explained by that: {}. --only follows one.",
                             fmt::join(inquiry.others, ", ")));
  if (!inquiry.otherVariants.empty())
    text += wrap(fmt::format("There is a regression under {} too. --subject follows one.",
                             fmt::join(inquiry.otherVariants, ", ")));
  return text + fmt::format("{} probed, with {}.\n", countOf(inquiry.bisection->probes, "commit"),
                            countOf(inquiry.builds, "build"));
}

std::string inquiryJson(const Inquiry& inquiry) {
  Json json{{"schema", 1},
            {"outcome", inquiry.ends.incomplete() ? "incomplete" : "none"},
            {"culprit", nullptr},
            {"candidates", Json::array()},
            {"good", inquiry.good.hash},
            {"bad", inquiry.bad.hash}};
  if (inquiry.bisection)
    json.update(toJson(*inquiry.bisection));
  json["other_workloads"] = inquiry.others;
  json["other_subjects"] = inquiry.otherVariants;
  json["builds"] = inquiry.builds;
  json["comparison"] = toJson(inquiry.ends);
  return toText(json);
}

} // namespace irfarm::report
