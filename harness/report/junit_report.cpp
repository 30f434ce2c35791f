#include "harness/base/support/text.h"
#include "harness/report/causes.h"
#include "harness/report/columns.h"
#include "harness/report/groups.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"
#include "harness/report/terminal.h"
#include "harness/report/wording.h"

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <fmt/format.h>
#include <sstream>

namespace irfarm::report {

using namespace judge;
using boost::property_tree::ptree;
using stats::Verdict;

namespace {

void setAttribute(ptree& element, const std::string& name, const std::string& value) {
  element.put("<xmlattr>." + name, printable(value));
}

/// One test for each verdict, so that a CI system follows each series from build to build.
class TestSuite {
public:
  TestSuite(std::string name, Basis basis, bool strict)
      : name(std::move(name)), basis(basis), strict(strict) {}

  /// `details` is already printable.
  void add(const std::string& workload, const std::string& test, Verdict verdict,
           const std::string& message, const std::string& details) {
    ptree& element = suite.add_child("testcase", {});
    setAttribute(element, "classname", name + "." + workload);
    setAttribute(element, "name", test);
    setAttribute(element, "time", "0");
    ++counts["testcase"];
    const std::string tag = tagOf(verdict);
    ++counts[tag];
    ptree& result = element.add_child(tag, {});
    if (tag == "system-out") {
      result.data() = printable(verdictText(verdict, basis) + ": " + message);
      return;
    }
    setAttribute(result, "message", message);
    setAttribute(result, "type", verdictText(verdict));
    // GitLab shows the body alone.
    result.data() = printable(message) + '\n' + details;
  }

  /// `text` is already printable.
  void describe(const std::string& text) { suite.put("system-out", text); }

  void addTo(ptree& root) {
    setAttribute(suite, "name", name);
    for (const auto& [attribute, tag] :
         {std::pair("tests", "testcase"), {"failures", "failure"}, {"errors", "error"}}) {
      setAttribute(suite, attribute, std::to_string(counts[tag]));
      setAttribute(
          root, attribute,
          std::to_string(counts[tag] + root.get(std::string("<xmlattr>.") + attribute, 0U)));
    }
    setAttribute(suite, "skipped", std::to_string(counts["skipped"]));
    root.add_child("testsuite", {}).swap(suite);
  }

private:
  std::string tagOf(Verdict verdict) const {
    if (verdict == Verdict::Regressed)
      return "failure";
    if (verdict == Verdict::Inconclusive && !strict)
      return "skipped";
    return verdict <= Verdict::Inconclusive ? "error" : "system-out";
  }

  std::string name;
  Basis basis;
  bool strict;
  ptree suite;
  std::map<std::string, std::size_t> counts;
};

std::string commandText(const std::string& command) {
  return command.empty() ? "" : "To reproduce:\n" + wrapCommand(command, 2);
}

std::string detailsOf(const Comparison& comparison, const Row& row) {
  std::string text;
  const ShownColumns shown(comparison);
  for (std::size_t index = 0; const std::string& cell : shown.cellsOf(row))
    if (const std::string& heading = shown.headings[index++]; !cell.empty())
      text += wrap(fmt::format("{}: {}", heading, cell), 2);
  for (const Cause& cause : causesOf(row.explanation))
    text += wrap(fmt::format("cause: {}", cause.function), 2) + wrap(pathText(cause), 4);
  if (row.failures.empty())
    return text +
           commandText(reproduceCommand(comparison, {.workload = row.workload, .lead = &row}));
  for (const SubjectFailure& failure : row.failures)
    text += wrap(failureText(row, failure)) + lastLines(failure.detail.errorTail) +
            commandText(failure.detail.reproduce);
  return text;
}

std::string growthText(const Group& group) {
  const ScalingRow& row = *group.scaling;
  if (!showsGrowth(row) || !row.headExponent)
    return row.note;
  return row.baseExponent ? groupText(group) : exponentText(row.headExponent);
}

void addTests(TestSuite& suite, const Comparison& comparison) {
  for (const std::vector<Row>* rows : {&comparison.totals, &comparison.rows})
    for (const Row& row : *rows)
      if (counts(row))
        suite.add(row.workload.empty() ? "suite" : row.workload,
                  row.label() + ": " + seriesText(*row.series), *row.verdict, rowText(row),
                  *row.verdict <= Verdict::Inconclusive ? detailsOf(comparison, row) : "");
  for (const ScalingRow& row : comparison.scaling) {
    const Group group{row.verdict, row.workload, row.series, {}, nullptr, &row};
    suite.add(row.workload, row.workload + ": growth of " + seriesText(*row.series), row.verdict,
              growthText(group),
              (causesOf(row.explanation).empty() ? "" : wrap(causesText(row.explanation))) +
                  commandText(reproduceCommand(comparison, group)));
  }
  for (const model::Subject& subject : subjectsOf(comparison))
    if (!subject.isBuilt())
      suite.add("run", subject.name + " builds", Verdict::Failed, subject.buildError,
                lastLines(subject.buildLog));
  suite.add("run", "the run finished",
            comparison.stoppedEarly ? Verdict::Missing : Verdict::Unchanged,
            subjectsText(comparison) + (comparison.stoppedEarly ? " stopped early" : ""), "");
  for (const std::string& doubt : comparison.doubts)
    suite.add("run", "the evidence is current", Verdict::Missing, doubt, "");
  std::string notes = wrap(subjectsText(comparison));
  for (const std::string& note : notesOf(comparison))
    notes += wrap(note);
  suite.describe(notes);
}

} // namespace

std::string junitReport(std::span<const Comparison> comparisons, bool strict) {
  ptree document;
  ptree& root = document.add_child("testsuites", {});
  setAttribute(root, "name", comparisons.front().suite);
  for (const Comparison& each : comparisons) {
    TestSuite suite(each.suite + (comparisons.size() > 1 ? "." + each.head : ""), each.basis,
                    strict);
    addTests(suite, each);
    suite.addTo(root);
  }
  std::ostringstream text;
  write_xml(text, document, boost::property_tree::xml_writer_settings<std::string>(' ', 2));
  return text.str();
}

} // namespace irfarm::report
