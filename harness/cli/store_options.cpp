#include "harness/cli/command_line.h"
#include "harness/cli/commands.h"

namespace irfarm::cli {
namespace {

void addCompare(CommandLine& line) {
  auto [command, options] =
      line.add<CompareOptions>("compare", "Judge HEAD against BASE; exit with 1 on a regression",
                               "irfarm compare v16 v22 --format json -o verdict.json", compare);
  command.add_option("BASE", options.base, "A subject's name, a revision, or NAME@REV")->required();
  command.add_option("HEAD", options.head, "Another, or the same to see one alone")->required();
  addStore(command, options.store);
  command.add_option("--run", options.run, "Use this run, not the newest that holds both")
      ->type_name("ID");
  command.add_option("--suite", options.suite, "Use only runs of this suite")->type_name("NAME");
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
  addFormat(command, options.format, {"text", "json"}, options.output);
}

void addAcknowledge(CommandLine& line) {
  auto [command, options] = line.add<AcknowledgeOptions>(
      "acknowledge", "Accept a commit's regressions, so that they stop alarming",
      "irfarm acknowledge 3f2a9c1 --only 'verify*' --reason 'a new check'", acknowledge);
  command.add_option("COMMIT", options.commit, "A revision, measured or not")->required();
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

} // namespace

void addStoreCommands(CommandLine& line) {
  addCompare(line);
  addHistory(line);
  addAcknowledge(line);
  addList(line);
}

} // namespace irfarm::cli
