#include "harness/report/hunt_report.h"

#include "harness/base/support/text.h"
#include "harness/report/causes.h"
#include "harness/report/json_parts.h"
#include "harness/report/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace irfarm::report {
namespace {

using hunt::Entry;
using hunt::Hunt;
using hunt::Status;

Explained explanationOf(const Entry& entry) {
  return std::make_shared<const judge::Explanation>(judge::Explanation{entry.causes});
}

Json entryJson(const Entry& entry) {
  return {{"pass", entry.pass},
          {"shape", entry.shape},
          {"size", entry.top().size},
          {"exponent", entry.exponent},
          {"ratio", orNull(entry.ratio)},
          {"causes", causesJson(explanationOf(entry))},
          {"name", entry.name()},
          {"status", nameOf(entry.status)},
          {"slower", entry.isSlower},
          {"bytes", entry.bytes},
          {"curve", listOf(entry.curve, [](const probe::Point& point) -> Json {
             return {{"size", point.size}, {"seconds", point.seconds}, {"idle", point.idle}};
           })}};
}

} // namespace

std::string huntAnswer(const Hunt& hunt) {
  const auto count = [&](Status status) {
    return static_cast<std::size_t>(std::ranges::count(hunt.entries, status, &Entry::status));
  };
  std::string text = countOf(hunt.entries.size() - count(Status::Mended), "finding");
  if (hunt.header.subjects.size() > 1)
    text +=
        fmt::format(", {} slower than {}", std::ranges::count(hunt.entries, true, &Entry::isSlower),
                    hunt.header.subjects.front().name);
  for (const Status status : {Status::New, Status::Worse, Status::Mended, Status::Unchecked})
    if (!hunt.header.inherited.empty() && (count(status) > 0 || status == Status::New))
      text += fmt::format(", {} {}", count(status), nameOf(status));
  return text;
}

std::string huntSubject(const Hunt& hunt) {
  return fmt::format("in {} (suite {}, hunt {})", hunt.header.subjects.back().name,
                     hunt.header.suite, hunt.header.id);
}

std::vector<std::string> huntNotes(const Hunt& hunt) {
  std::set<std::string> shapes;
  for (const hunt::Trial& trial : hunt.trials)
    shapes.insert(trial.shape);
  const std::map<std::string, std::string> unmeasured = hunt.unmeasuredPasses();
  std::vector notes{
      fmt::format("In {} it measured {} of {} passes, in {} on {}.", formatSeconds(hunt.seconds),
                  hunt.header.passes.size() - unmeasured.size(), hunt.header.passes.size(),
                  countOf(hunt.trials.size(), "trial"), countOf(shapes.size(), "shape"))};
  if (!hunt.refusedShapes.empty())
    notes.push_back(fmt::format("Even without a pass, the tool refused {}, such as {}.",
                                countOf(hunt.refusedShapes.size(), "shape"),
                                *hunt.refusedShapes.begin()));
  if (!hunt.isFinished)
    notes.emplace_back("It stopped before its budget was spent.");
  constexpr std::size_t mostNamed = 5;
  if (hunt.header.arePassesChosen || unmeasured.size() == hunt.header.passes.size())
    for (std::size_t count = 0; const auto& [pass, why] : unmeasured)
      if (count++ < mostNamed)
        notes.push_back(fmt::format("{} was never measured: {}", pass,
                                    why.empty() ? "its turn did not come." : "it " + why));
  if (const auto passes = hunt.uncomparedPasses(); !passes.empty())
    notes.push_back(
        fmt::format("{} could not run {}, so nothing says whether those got slower. For {} it {}",
                    hunt.header.subjects.front().name, fmt::join(std::views::keys(passes), ", "),
                    passes.begin()->first, passes.begin()->second));
  return notes;
}

std::vector<std::string> huntHeadings(const Hunt& hunt) {
  std::vector<std::string> headings{"status", "pass", "shape", ">size", ">time", ">growth"};
  if (hunt.header.subjects.size() > 1)
    headings.push_back(">against " + hunt.header.subjects.front().name);
  return headings;
}

std::vector<std::string> huntCells(const Hunt& hunt, const Entry& entry) {
  // The others' figures are an earlier hunt's.
  const bool isCurrent = entry.status != Status::Mended && entry.status != Status::Unchecked;
  std::vector<std::string> cells{std::string(entry.isSlower ? "slower, " : "") +
                                     nameOf(entry.status),
                                 entry.pass,
                                 entry.shape,
                                 std::to_string(entry.top().size),
                                 isCurrent ? formatSeconds(entry.top().net()) : "",
                                 isCurrent ? fmt::format("n^{:.1f}", entry.exponent) : ""};
  if (hunt.header.subjects.size() > 1)
    cells.push_back(entry.ratio ? fmt::format("{:.1f}×", *entry.ratio) : "");
  return cells;
}

std::string generateCommand(const std::string& shape, std::uint64_t size) {
  return shellJoin(std::vector<std::string>{"irfarm", "generate", "shape", "--param",
                                            "shape=" + shape, "--size", std::to_string(size)});
}

std::string nextCommand(const Hunt& hunt, const Entry& entry, const std::string& store) {
  const model::Subject& base = hunt.header.subjects.front();
  const model::Subject& head = hunt.header.subjects.back();
  std::vector<std::string> words{"irfarm", "repro", base.name, head.name, "-o", "bug"};
  if (entry.isSlower && base.depth > 0 && head.depth > base.depth) {
    words = {"irfarm", "bisect",   hunt.header.suitePath, "--good", base.commit,
             "--bad",  head.commit};
    if (!head.variant.empty())
      words.insert(words.end(), {"--subject", head.variant});
  }
  words.insert(words.end(), {"--store", store, "--only=" + entry.name()});
  return shellJoin(words);
}

std::string huntText(const Hunt& hunt, const std::string& store, Style style) {
  std::string text = style.headline(hunt.isComplete() ? "HUNT" : "INCOMPLETE",
                                    huntAnswer(hunt) + " " + huntSubject(hunt));
  for (const std::string& note : huntNotes(hunt))
    text += style.paragraph(note);
  const std::vector<Entry> ranked = hunt.ranked();
  if (!ranked.empty()) {
    Table table(huntHeadings(hunt));
    for (const Entry& entry : ranked)
      table.add(huntCells(hunt, entry), entry.causes.empty() ? "" : entry.causes.front().function);
    text +=
        "\n" + table.render(0, style) +
        style.paragraph("Time is the pass's own, without start-up, parsing and printing.") + "\n" +
        style.paragraph("For the first, and likewise for any other by its pass, shape and size:") +
        style.command(generateCommand(ranked.front().shape, ranked.front().top().size), 4) +
        style.command(nextCommand(hunt, ranked.front(), store), 4);
  }
  if (!hunt.breakages.empty()) {
    Table table({"pass", "shape", ">size", "ending"});
    for (const probe::Breakage& each : hunt.breakages)
      table.add({each.pass, each.shape, std::to_string(each.size), each.what});
    text += "\n" + style.paragraph("Crashes and hangs:") + table.render(0, style);
  }
  return text;
}

std::string huntJson(const Hunt& hunt) {
  Json findings = Json::array();
  Json mended = Json::array();
  for (const Entry& entry : hunt.ranked())
    (entry.status == Status::Mended ? mended : findings).push_back(entryJson(entry));
  const std::vector<model::Subject>& subjects = hunt.header.subjects;
  const Json whole{{"schema", 1},
                   {"id", hunt.header.id},
                   {"suite", hunt.header.suite},
                   {"base", orNull(subjects.size() > 1 ? subjects.front().name : "")},
                   {"head", subjects.back().name},
                   {"seed", hunt.header.seed},
                   {"seconds", hunt.seconds},
                   {"trials", hunt.trials.size()},
                   {"complete", hunt.isComplete()},
                   {"findings", findings},
                   {"mended", mended},
                   {"breakages", listOf(hunt.breakages,
                                        [](const probe::Breakage& each) -> Json {
                                          return {{"pass", each.pass},
                                                  {"shape", each.shape},
                                                  {"size", each.size},
                                                  {"message", each.what},
                                                  {"stderr", each.log}};
                                        })},
                   {"notes", huntNotes(hunt)}};
  return toText(whole);
}

} // namespace irfarm::report
