#include "harness/cli/commands.h"
#include "harness/cli/mpirun.h"
#include "harness/cli/output.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <CLI/CLI.hpp>
#include <charconv>

namespace irfarm::cli {
namespace {

/// CLI11 alone would wrap a negative number around, and read 010 as octal.
const CLI::Validator wholeNumber(
    [](std::string& text) -> std::string {
      std::uint64_t value = 0;
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      if (error != std::errc() || end != text.data() + text.size())
        return "'" + text + "' is not a whole number";
      text = std::to_string(value);
      return "";
    },
    "");

class CommandLine {
public:
  CommandLine() {
    app.set_version_flag("--version", "irfarm " IRFARM_VERSION);
    app.require_subcommand(1);
    app.footer("Example:\n  irfarm init && irfarm run irfarm.toml -n 2\n\n"
               "Exit status: 0 fine, 1 a regression, 2 bad usage or input, 3 incomplete.");
    addRun();
    addBisect();
    addNightly();
    addSubmit();
    addCompare();
    addHistory();
    addAcknowledge();
    addGenerate();
    addStore(add("list", "List the runs in a store", "irfarm list --store results",
                 [this] { return list(listedStore); }),
             listedStore);
    add("init", "Write a commented starter suite", "irfarm init my-suite.toml",
        [this] { return init(starterFile); })
        ->add_option("FILE", starterFile, "The file to write")
        ->capture_default_str();
    add("doctor", "Show what this machine offers: cores, counters, GPUs, MPI and noise",
        "irfarm doctor", doctor);
  }

  int execute(int argc, char** argv) {
    for (JobOptions* options :
         std::initializer_list<JobOptions*>{&runOptions, &bisectOptions, &nightlyOptions})
      options->arguments.assign(argv + 1, argv + argc);
    // Its arguments are another program's, which CLI11 would take apart.
    if (argc > 1 && argv[1] == std::string_view("supervise"))
      return supervise({argv + 2, argv + argc});
    if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0)
      throw InputError(std::string("there is no command '") + argv[1] + "'" +
                       suggest(argv[1], names));
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? Fine : BadInput;
    }
    return chosen();
  }

private:
  CLI::App* add(const std::string& name, const std::string& summary, const std::string& example,
                std::function<int()> action) {
    names.push_back(name);
    return app.add_subcommand(name, summary)
        ->footer("Example:\n  " + example)
        ->callback([this, action = std::move(action)] { chosen = action; });
  }

  static void addStore(CLI::App* command, std::string& store) {
    command->add_option("--store", store, "The folder of results")
        ->type_name("DIR")
        ->capture_default_str();
  }

  void addRun() {
    addRunOptions(add("run", "Measure a suite, store the samples and print the comparison",
                      "irfarm run configs/mlir-releases.toml -n 2 --only 'scf*'",
                      [this] { return run(runOptions); }));
  }

  void addSubmit() {
    CLI::App* command =
        add("submit", "Run a suite as a Slurm job",
            "irfarm submit configs/mlir-releases.toml --cluster configs/clusters/cpu.toml", [this] {
              return submit(runOptions, profile, givenOptions(*app.get_subcommand("submit")));
            });
    addRunOptions(command);
    command->get_option("--dry-run")->description("Print the batch script, and submit nothing");
    command->get_option("--ranks")->description("This many ranks, in place of the profile's");
    command->get_option("--resume")->description("Implied, since a requeued job must resume");
    command->add_option("--cluster", profile, "A cluster profile")->type_name("FILE")->required();
  }

  static std::vector<GivenOption> givenOptions(const CLI::App& command) {
    std::vector<GivenOption> given;
    for (const CLI::Option* option : command.get_options())
      for (const std::string& value : option->results())
        if (option->nonpositional())
          given.push_back({option->get_name(),
                           option->get_expected_min() > 0 ? std::optional(value) : std::nullopt});
    return given;
  }

  static void addJob(CLI::App* command, JobOptions& options) {
    command->add_option("SUITE", options.suite, "A TOML file")->required();
    command->add_option("-n,--ranks", options.ranks, "Start this many MPI ranks")
        ->transform(wholeNumber)
        ->check(CLI::Range(1, 1'000'000).description(""));
    addStore(command, options.store);
    command
        ->add_option("--subject", options.selection.subjects,
                     "Measure only these; the first is the baseline")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command
        ->add_option("--only", options.selection.only,
                     "Measure only matches of WORKLOAD, WORKLOAD/SIZE or WORKLOAD/FILE")
        ->type_name("GLOB");
    command->add_option("--deadline", options.deadline, "Stop and publish after this long, as 50m")
        ->type_name("TIME");
  }

  void addRunOptions(CLI::App* command) {
    RunOptions& options = runOptions;
    addJob(command, options);
    command
        ->add_option(
            "--rev", options.revisions,
            "Build and measure a revision, a range A..B or WORKTREE; the first is the baseline")
        ->type_name("REV")
        ->allow_extra_args(false);
    command->add_flag("--resume", options.resume, "Continue the newest unfinished run, if any");
    command->add_flag("--dry-run", options.dryRun, "Print the plan, and measure nothing");
  }

  void addBisect() {
    BisectOptions& options = bisectOptions;
    CLI::App* command = add("bisect", "Find the commit that regressed; exit with 1 if one did",
                            "irfarm bisect suite.toml --good v1.2 --bad main -n 4",
                            [this] { return bisect(bisectOptions); });
    addJob(command, options);
    command->add_option("--good", options.good, "A revision without the regression")
        ->type_name("REV")
        ->required();
    command->add_option("--bad", options.bad, "A later one with it")->type_name("REV")->required();
    command->add_flag("--first-parent", options.firstParent,
                      "Name a merge, not a commit of its branch");
    command->add_flag("--fresh", options.fresh, "Use no stored samples");
    command->add_option("--format", options.format, "The report's format")
        ->check(CLI::IsMember({"text", "json"}))
        ->capture_default_str();
    command->add_option("-o,--output", options.output, "Write the report here")->type_name("FILE");
  }

  void addNightly() {
    NightlyOptions& options = nightlyOptions;
    CLI::App* command =
        add("nightly", "Measure a branch's new head, and bisect what regressed",
            "irfarm nightly configs/nightly.toml --branch main -n 2", [this] {
              return nightly(nightlyOptions, givenOptions(*app.get_subcommand("nightly")));
            });
    addJob(command, options);
    command
        ->add_option("--branch", options.branch, "By default the suite's, or the one checked out")
        ->type_name("REF");
    CLI::Option* cluster =
        command
            ->add_option("--cluster", options.cluster, "Fetch here, and do the rest as a Slurm job")
            ->type_name("FILE");
    command->add_flag("--no-wait", options.noWait, "Return once that job is queued")
        ->needs(cluster);
    command->add_flag("--no-fetch", options.noFetch, "Take the branch as it was last fetched");
    command->add_flag("--strict", options.strict, "Exit with 3 when inconclusive");
  }

  void addCompare() {
    CompareOptions& options = compareOptions;
    CLI::App* command = add("compare", "Judge HEAD against BASE; exit with 1 on a regression",
                            "irfarm compare v16 v22 --format json -o verdict.json",
                            [this] { return compare(compareOptions); });
    command->add_option("BASE", options.base, "A subject's name, a revision, or NAME@REV")
        ->required();
    command->add_option("HEAD", options.head, "Another, or the same to see one alone")->required();
    addStore(command, options.store);
    command->add_option("--run", options.run, "Use this run, not the newest that holds both")
        ->type_name("ID");
    command->add_option("--suite", options.suite, "Use only runs of this suite")->type_name("NAME");
    command->add_flag("--strict", options.strict, "Exit with 3 when inconclusive");
    command->add_flag("--all", options.all, "List unchanged phases, counters and memory too");
    command->add_option("--format", options.format, "The report's format")
        ->check(CLI::IsMember({"text", "json"}))
        ->capture_default_str();
    command->add_option("-o,--output", options.output, "Write the report here")->type_name("FILE");
  }

  void addHistory() {
    HistoryOptions& options = historyOptions;
    CLI::App* command = add("history", "Show which commits changed which series",
                            "irfarm history --only 'reduce*' --check",
                            [this] { return showHistory(historyOptions); });
    addStore(command, options.store);
    command->add_option("--suite", options.suite, "Use only runs of this suite")->type_name("NAME");
    command->add_option("--branch", options.branch, "Follow this first-parent line")
        ->type_name("REF");
    command
        ->add_option("--only", options.only,
                     "Show only matches of WORKLOAD, WORKLOAD/SIZE or WORKLOAD/FILE")
        ->type_name("GLOB");
    command->add_flag("--all", options.all, "List every change, gap and series");
    command->add_flag("--check", options.check,
                      "Exit with 1 while a confirmed regression is not acknowledged");
    command->add_option("--format", options.format, "The report's format")
        ->check(CLI::IsMember({"text", "json"}))
        ->capture_default_str();
    command->add_option("-o,--output", options.output, "Write the report here")->type_name("FILE");
  }

  void addAcknowledge() {
    AcknowledgeOptions& options = acknowledgeOptions;
    CLI::App* command =
        add("acknowledge", "Accept a commit's regressions, so that they stop alarming",
            "irfarm acknowledge 3f2a9c1 --only 'verify*' --reason 'a new check'",
            [this] { return acknowledge(acknowledgeOptions); });
    command->add_option("COMMIT", options.commit, "A revision, measured or not")->required();
    addStore(command, options.store);
    command
        ->add_option("--only", options.only,
                     "Accept only matches of WORKLOAD, WORKLOAD/SIZE or WORKLOAD/FILE")
        ->type_name("GLOB");
    CLI::Option* reason = command->add_option("--reason", options.reason, "Why; history shows it");
    command->add_flag("--undo", options.undo, "Let them alarm again")->excludes(reason);
  }

  void addGenerate() {
    GenerateOptions& options = generateOptions;
    CLI::App* command = add("generate", "Write one shard of synthetic IR",
                            "irfarm generate branches --size 4000 --shard 0/2 -o shard.mlir",
                            [this] { return generate(generateOptions); });
    command->add_option("FAMILY", options.family, "One of those that --list shows");
    command->add_option("--size", options.size, "Of the whole case, in the family's unit")
        ->transform(wholeNumber);
    command->add_option("--seed", options.seed, "The same seed gives the same bytes")
        ->transform(wholeNumber)
        ->capture_default_str();
    command->add_option("--shard", options.shard, "Shard I of K, counting from 0")
        ->type_name("I/K");
    command->add_option("--param", options.params, "One of the family's parameters")
        ->type_name("K=V")
        ->allow_extra_args(false);
    command->add_option("-o,--output", options.output, "Write here, not to standard output")
        ->type_name("FILE");
    command
        ->add_option("--reference", options.reference,
                     "Also write a runnable family's inputs and expected results here")
        ->type_name("DIR");
    command->add_flag("--list", options.list, "List the families and their parameters");
  }

  CLI::App app{"irfarm finds what made a compiler slower, or made it scale worse.", "irfarm"};
  std::vector<std::string> names;
  std::function<int()> chosen;
  RunOptions runOptions;
  BisectOptions bisectOptions;
  NightlyOptions nightlyOptions;
  std::string profile;
  CompareOptions compareOptions;
  HistoryOptions historyOptions;
  AcknowledgeOptions acknowledgeOptions;
  GenerateOptions generateOptions;
  std::string listedStore = defaultStore;
  std::string starterFile = "irfarm.toml";
};

/// A path that the user named is bad input. A full disk is not, and 1 would mean a regression.
int statusOf(const std::system_error& error) {
  constexpr std::array pathErrors{ENOENT, ENOTDIR, EISDIR, EACCES, EEXIST, EROFS, ENAMETOOLONG};
  return std::ranges::count(pathErrors, error.code().value()) > 0 ? BadInput : Incomplete;
}

int execute(int argc, char** argv) {
  try {
    return CommandLine().execute(argc, argv);
  } catch (const InputError& error) {
    warn(error.what());
    return BadInput;
  } catch (const std::system_error& error) {
    warn(error.what());
    return statusOf(error);
  } catch (const std::exception& error) {
    warn(error.what());
    return Incomplete;
  }
}

} // namespace
} // namespace irfarm::cli

int main(int argc, char** argv) {
  irfarm::cli::joinJob();
  return irfarm::cli::leaveJob(irfarm::cli::execute(argc, argv));
}
