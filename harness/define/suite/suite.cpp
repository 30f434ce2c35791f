#include "harness/define/suite/suite.h"

#include "harness/base/support/bounded_file.h"
#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/limits.h"
#include "harness/define/suite/sections.h"

#include <fmt/format.h>

namespace irfarm::suite {
namespace {

void checkTopLevelKeys(const Table& root) {
  Names keys{"name", "measure", "subjects", "workloads", "build", "nightly", "hunt"};
  for (const std::string& key : measureKeys())
    if (root.has(key)) {
      root.complain(key, "belongs under [measure], or in a workload");
      keys.push_back(key);
    }
  root.allowOnly(keys);
}

/// The tables of `[[key]]`, whose names must differ.
std::vector<Table> namedTables(const Table& root, std::string_view key) {
  std::vector<Table> tables = root.tables(key);
  std::map<std::string, std::uint32_t> firstLines;
  for (const Table& table : tables)
    if (const std::optional<std::string> name = table.name("name"))
      if (const auto [first, isNew] = firstLines.emplace(*name, table.find("name")->line); !isNew)
        table.complain("name",
                       fmt::format("'{}' is already taken, on line {}", *name, first->second));
  return tables;
}

} // namespace

Suite loadSuite(const fs::path& path, const fs::path& defaultPrefix) {
  Problems problems(path.string());
  Suite suite{.text = readBoundedText(path, limits::bytes, "a suite")};
  suite.folder = fs::weakly_canonical(fs::absolute(path).parent_path());
  suite.path = suite.folder / path.filename();
  const Node document = parseDocument(suite.text, problems);
  const Table root(document, problems);
  checkTopLevelKeys(root);
  suite.name = root.name("name").value_or(printable(path.stem().string()));

  MeasureSettings defaults;
  if (const std::optional<Table> measure = root.table("measure")) {
    measure->allowOnly(measureKeys());
    defaults = readMeasure(*measure, defaults);
    checkSampleRange(*measure, defaults.measure);
  }

  const fs::path prefix = defaultPrefix.empty() ? suite.folder : fs::absolute(defaultPrefix);
  for (const Table& table : namedTables(root, "subjects"))
    suite.subjects.push_back(readSubject(table, suite.folder, prefix));
  if (suite.subjects.size() > limits::subjects) {
    root.complain("subjects", fmt::format("a suite may list {} at most", limits::subjects));
    problems.raise();
  }
  // Without its subjects, every variable of theirs would be reported as unknown.
  if (suite.subjects.empty() && !problems.empty() &&
      (root.has("subjects") || root.isMisspelt("subjects")))
    problems.raise();
  if (suite.subjects.empty())
    suite.subjects.push_back({.name = "default", .prefix = prefix});

  for (const Table& table : namedTables(root, "workloads"))
    suite.workloads.push_back(readWorkload(table, suite, defaults));
  if (const std::optional<Table> hunt = root.table("hunt"))
    suite.hunt = readHunt(*hunt, suite, defaults.measure);
  if (suite.workloads.empty() && !suite.hunt && problems.empty())
    root.complain("workloads", "the suite has no [[workloads]]; `irfarm init` writes an example");
  if (const std::optional<Table> build = root.table("build"))
    suite.build = readBuild(*build, suite.folder);
  if (const std::optional<Table> nightly = root.table("nightly")) {
    suite.nightly = readNightly(*nightly);
    if (nightly->has("hunt") && !suite.hunt)
      nightly->complain("hunt", "the suite has no [hunt] table, to say what to search");
  }

  if (!problems.empty())
    problems.raise();
  suite.maskedText = withoutSecrets(suite.text);
  return suite;
}

std::vector<SubjectSpec> listedSubjectsAt(const Suite& suite, const fs::path& prefix) {
  Problems problems(suite.path.string());
  const Node document = parseDocument(suite.text, problems);
  std::vector<SubjectSpec> subjects;
  for (const Table& table : Table(document, problems).tables("subjects"))
    subjects.push_back(readSubject(table, suite.folder, prefix, true));
  return subjects;
}

} // namespace irfarm::suite
