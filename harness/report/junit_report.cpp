#include "harness/report/groups.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"
#include "harness/report/terminal.h"
#include "harness/report/wording.h"
#include "harness/support/text.h"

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
  TestSuite(const Comparison& comparison, bool strict)
      : name(comparison.suite), basis(comparison.basis), strict(strict) {}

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

  std::string xml() {
    ptree document;
    ptree& root = document.add_child("testsuites", {});
    for (ptree* element : {&root, &suite}) {
      setAttribute(*element, "name", name);
      setAttribute(*element, "tests", std::to_string(counts["testcase"]));
      setAttribute(*element, "failures", std::to_string(counts["failure"]));
      setAttribute(*element, "errors", std::to_string(counts["error"]));
    }
    setAttribute(suite, "skipped", std::to_string(counts["skipped"]));
    root.add_child("testsuite", {}).swap(suite);
    std::ostringstream text;
    write_xml(text, document, boost::property_tree::xml_writer_settings<std::string>(' ', 2));
    return text.str();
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
  if (row.failures.empty())
    return commandText(reproduceCommand(comparison, {.workload = row.workload, .lead = &row}));
  std::string text;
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

} // namespace

std::string junitReport(const Comparison& comparison, bool strict) {
  TestSuite suite(comparison, strict);
  for (const Row& row : comparison.rows)
    suite.add(row.workload, caseText(row) + ": " + seriesText(*row.series), *row.verdict,
              rowText(row),
              *row.verdict <= Verdict::Inconclusive ? detailsOf(comparison, row) : "");
  for (const ScalingRow& row : comparison.scaling) {
    const Group group{row.verdict, row.workload, row.series, {}, nullptr, &row};
    suite.add(row.workload, row.workload + ": growth of " + seriesText(*row.series), row.verdict,
              growthText(group), commandText(reproduceCommand(comparison, group)));
  }
  for (const record::Subject& subject : subjectsOf(comparison))
    if (!subject.isBuilt())
      suite.add("run", subject.name + " builds", Verdict::Failed, subject.buildError,
                lastLines(subject.buildLog));
  suite.add("run", "the run finished",
            comparison.stoppedEarly ? Verdict::Missing : Verdict::Unchanged,
            partiesText(comparison) + (comparison.stoppedEarly ? " stopped early" : ""), "");
  for (const std::string& doubt : comparison.doubts)
    suite.add("run", "the evidence is current", Verdict::Missing, doubt, "");
  std::string notes = wrap(partiesText(comparison));
  for (const std::string& note : notesOf(comparison))
    notes += wrap(note);
  suite.describe(notes);
  return suite.xml();
}

} // namespace irfarm::report
