#include "harness/cli/command_line.h"
#include "harness/commands/commands.h"
#include "harness/commands/exchange.h"

namespace irfarm::cli {

using namespace commands;

namespace {

void addQuestion(CLI::App& command, gate::Question& options) {
  command.add_option("BASE", options.base, "A subject's name, a revision, or NAME@REV")->required();
  command.add_option("HEAD", options.head, "Another, or the same to see one alone")->required();
  addStore(command, options.store = defaultStore);
  command.add_option("--run", options.run, "Use this run, not the newest that holds both")
      ->type_name("ID");
  command.add_option("--suite", options.suite, "Use only runs of this suite")->type_name("NAME");
}

void addExplain(CommandLine& line) {
  auto [command, options] = line.add<ExplainOptions>(
      "explain", "Name the functions behind a regression or a steep growth",
      "irfarm explain v16 v22 --only scf-to-cf --format html -o why.html", explain);
  addQuestion(command, options);
  addOnly(command, options.only, "Explain");
  addFormat(command, options.format, {"text", "json", "markdown", "html", "folded"},
            options.output);
}

void addRepro(CommandLine& line) {
  auto [command, options] =
      line.add<ReproOptions>("repro", "Write a folder that shows a regression without irfarm",
                             "irfarm repro v16 v22 --only scf-to-cf/4000 -o bug", repro);
  addQuestion(command, options);
  addOnly(command, options.only, "Reproduce");
  command.get_option("--only")->required();
  command.add_option("-o,--output", options.folder, "A new or empty folder")
      ->type_name("DIR")
      ->required();
  command.add_flag("--shrink", options.shrinks, "Cut the input down, as `irfarm shrink` does");
}

void addCompare(CommandLine& line) {
  auto [command, options] =
      line.add<CompareOptions>("compare", "Judge HEAD against BASE; exit with 1 on a regression",
                               "irfarm compare v16 v22 --format json -o verdict.json", compare);
  addQuestion(command, options);
  addReport(command, options);
}

void addHistory(CommandLine& line) {
  auto [command, options] =
      line.add<HistoryOptions>("history", "Show which commits changed which series",
                               "irfarm history --only 'reduce*' --check", showHistory);
  addStore(command, options.store);
  command.add_option("--suite", options.suite, "Use only runs of this suite")->type_name("NAME");
  command.add_option("--branch", options.branch, "Follow this first-parent line")->type_name("REF");
  addOnly(command, options.only, "Show");
  command.add_flag("--all", options.all, "List every change, gap and series");
  command.add_flag("--check", options.check,
                   "Exit with 1 while a confirmed regression is not acknowledged");
  addFormat(command, options.format, {"text", "json", "markdown", "html"}, options.output);
}

void addAcknowledge(CommandLine& line) {
  auto [command, options] = line.add<AcknowledgeOptions>(
      "acknowledge", "Accept a commit's regressions, so that they stop alarming",
      "irfarm acknowledge 3f2a9c1 --only 'verify*' --reason 'a new check'", acknowledge);
  command.add_option("COMMIT", options.commit, "A revision, measured or not, or a range A..B")
      ->required();
  addStore(command, options.store);
  addOnly(command, options.only, "Accept");
  CLI::Option* reason = command.add_option("--reason", options.reason, "Why; history shows it");
  command.add_flag("--undo", options.undo, "Let them alarm again")->excludes(reason);
}

void addList(CommandLine& line) {
  auto [command, store] = line.add<std::string>("list", "List the runs in a store",
                                                "irfarm list --store results", list);
  addStore(command, store = defaultStore);
}

void addImport(CommandLine& line) {
  auto [command, options] = line.add<ImportOptions>(
      "import", "Store results from Google Benchmark, hyperfine or a CSV file",
      "irfarm import before.json --subject before", importFiles);
  command.add_option("FILE", options.files, "JSON or CSV; - is standard input")->required();
  const auto add = [&command = command](const char* name, std::string& value, const char* type,
                                        const char* help) {
    return command.add_option(name, value, help)->type_name(type);
  };
  add("--subject", options.subject, "NAME", "What was measured; needed unless a CSV says");
  addStore(command, options.store);
  add("--suite", options.suite, "NAME", "The suite to file it under; 'imported' by default");
  add("--commit", options.commit, "HASH", "The commit that was measured");
  add("--date", options.date, "DATE", "Its place in the subject's history");
  add("--machine", options.machine, "NAME", "The type of machine, whatever the file says");
  add("--threshold", options.threshold, "PERCENT", "The smallest change that matters")
      ->capture_default_str();
  add("--unit", options.unit, "UNIT", "The unit of a CSV's values that have none");
  add("--decimal", options.decimal, "MARK", "How to read 1,234 and 1.234")
      ->check(CLI::IsMember({"point", "comma"}));
  add("--date-order", options.dateOrder, "ORDER", "How to read 01/02/2024")
      ->check(CLI::IsMember({"dmy", "mdy", "ymd"}));
  add("--encoding", options.encoding, "NAME", "For a file that is not UTF-8");
  command.add_flag("--dry-run", options.dryRun, "Check the files, and store nothing");
}

void addExport(CommandLine& line) {
  auto [command, options] = line.add<ExportOptions>(
      "export", "Write stored samples as CSV, JSON or Google Benchmark JSON",
      "irfarm export --format csv -o samples.csv", exportRuns);
  addStore(command, options.store);
  command.add_option("--run", options.run, "Export only this run")->type_name("ID");
  command.add_option("--suite", options.suite, "Export only runs of this suite")->type_name("NAME");
  command.add_option("--subject", options.subjects, "Export only this subject or commit")
      ->type_name("NAME");
  addOnly(command, options.only, "Export");
  addFormat(command, options.format, {"csv", "json", "google-benchmark"}, options.output);
}

} // namespace

void addStoreCommands(CommandLine& line) {
  addCompare(line);
  addExplain(line);
  addRepro(line);
  addHistory(line);
  addAcknowledge(line);
  addList(line);
  addImport(line);
  addExport(line);
}

} // namespace irfarm::cli
