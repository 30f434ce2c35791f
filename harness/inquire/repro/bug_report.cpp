#include "harness/inquire/repro/bug_report.h"

#include "harness/base/support/secrets.h"
#include "harness/report/causes.h"
#include "harness/report/markdown.h"
#include "harness/report/summary.h"
#include "harness/report/table.h"
#include "harness/report/wording.h"

#include <fmt/format.h>

namespace irfarm::repro {
namespace {

using namespace judge;
using namespace report;
using markdown::paragraph;

constexpr Style style{.isMarkdown = true};

std::string figuresOf(const Comparison& comparison, const Row& lead) {
  constexpr std::size_t mostRows = 10;
  Table table({"case", "measure", ">" + comparison.base, ">" + comparison.head, ">change",
               ">95% interval"});
  const auto add = [&](const Row& row) {
    table.add({row.label(), seriesText(*row.series), levelText(row, Base), levelText(row, Head),
               changeText(row.logRatio), intervalText(row)},
              remarkText(row));
  };
  // The series at each size, and then what else regressed in its case, by the time that it added.
  std::multimap<double, const Row*, std::greater<>> others;
  for (std::size_t count = 0; const Row& row : comparison.rows)
    if (row.series == lead.series) {
      if (count++ < mostRows || row.key() == lead.key())
        add(row);
    } else if (row.key() == lead.key() && row.verdict == stats::Verdict::Regressed) {
      const double added = row.level[Head] - row.level[Base];
      others.emplace(row.series->unit == "s" && added > 0 ? added : 0, &row);
    }
  for (std::size_t count = 0; const auto& [added, row] : others)
    if (count++ < mostRows)
      add(*row);
  std::string text = table.render(0, style);
  for (const ScalingRow& row : comparison.scaling)
    if (row.series == lead.series && row.headExponent && showsGrowth(row))
      text += paragraph(fmt::format(
          "With the input's size n, it grows as {} in {}{}.", exponentText(row.headExponent),
          comparison.head,
          row.baseExponent
              ? fmt::format(", and as {} in {}", exponentText(row.baseExponent), comparison.base)
              : ""));
  return text;
}

std::string commitsOf(const Comparison& comparison) {
  const auto& [base, head] = comparison.subjects;
  if (base.depth == 0 || head.depth <= base.depth)
    return "";
  if (head.depth == base.depth + 1)
    return paragraph(fmt::format("The culprit is {} ({}), against the commit before it.",
                                 head.commit, head.title));
  return paragraph(fmt::format("It came in after {}, and by {}.", base.commit, head.commit));
}

} // namespace

std::string bugReport(const Comparison& comparison, const Row& row, const std::string& machine,
                      const std::string& versions,
                      const std::map<std::string, std::string>& required,
                      const std::string& shrunk) {
  std::string text = fmt::format(
      "# {}\n\n", markdown::prose(fmt::format("{}: {}", subjectsText(comparison), rowText(row))));
  text += commitsOf(comparison) + figuresOf(comparison, row);
  text += paragraph(fmt::format("Measured with irfarm on {}.", machine));
  if (const std::string causes = explanationsText(comparison, style); !causes.empty())
    text += "## Cause\n\n" + causes;
  text += "## To reproduce\n\n" +
          paragraph(fmt::format("The script times both sides on {}{}. Its first lines name the "
                                "programs, by variables that may be set to other absolute paths.",
                                shrunk.empty() ? "" : "a shrunk form of ", row.label())) +
          markdown::block("./run.sh\n", "sh");
  if (!shrunk.empty())
    text += paragraph("The figures above are of the whole input. Here A is the quicker side, and B "
                      "the slower.") +
            markdown::block(markdown::withoutLocalPaths(shrunk), "text");
  if (!required.empty())
    text += "Set these variables first:\n\n";
  for (const auto& [variable, meaning] : required)
    text += "- " + paragraph(fmt::format("{} is {}", variable, meaning));
  if (!versions.empty())
    text += "## Versions\n\n" + markdown::block(versions, "text");
  return secrets::masked(text);
}

} // namespace irfarm::repro
