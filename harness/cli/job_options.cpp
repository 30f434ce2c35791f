#include "harness/base/support/error.h"
#include "harness/base/support/quantities.h"
#include "harness/cli/command_line.h"
#include "harness/commands/commands.h"
#include "harness/commands/hunt.h"
#include "harness/model/fields.h"

namespace irfarm::cli {

using namespace commands;

namespace {

std::vector<GivenOption> givenOptions(const CLI::App& command) {
  std::vector<GivenOption> given;
  for (const CLI::Option* option : command.get_options())
    for (const std::string& value : option->results())
      if (option->nonpositional())
        given.push_back({option->get_name(),
                         option->get_expected_min() > 0 ? std::optional(value) : std::nullopt});
  return given;
}

void addNoExplain(CLI::App& command, bool& explains) {
  command.add_flag("--no-explain{false}", explains, "Take no profiles of what regressed");
}

void addJob(CLI::App& command, JobOptions& options) {
  command.add_option("SUITE", options.suite, "A TOML file")->required();
  command.add_option("-n,--ranks", options.ranks, "Start this many MPI ranks")
      ->transform(wholeNumber())
      ->check(CLI::Range(1, 1'000'000).description(""));
  addStore(command, options.store);
  command
      .add_option("--subject", options.selection.subjects,
                  "Measure only these; the first is the baseline")
      ->type_name("NAME")
      ->allow_extra_args(false);
  if (!options.isHunt) {
    addOnly(command, options.selection.only, "Measure");
    addNoExplain(command, options.explains);
  }
  command.add_flag("--no-fetch", options.noFetch, "Take revisions as they were last fetched");
  command.add_option("--deadline", options.deadline, "Stop and publish after this long, as 50m")
      ->type_name("TIME");
}

void addRunOptions(CLI::App& command, RunOptions& options) {
  addJob(command, options);
  command
      .add_option(
          "--rev", options.revisions,
          "Build and measure a revision, a range A..B or WORKTREE; the first is the baseline")
      ->type_name("REV")
      ->allow_extra_args(false);
  command.add_flag("--resume", options.resume, "Continue the newest unfinished run, if any");
  command.add_flag("--dry-run", options.dryRun, "Print the experiment and how long it should take");
}

void addRun(CommandLine& line) {
  auto [command, options] =
      line.add<RunOptions>("run", "Measure a suite, store the samples and print the comparison",
                           "irfarm run configs/mlir-releases.toml -n 2 --only 'scf*'", run);
  addRunOptions(command, options);
}

void addSubmit(CommandLine& line) {
  struct SubmitOptions : RunOptions {
    std::string profile;
  };
  auto [command, options] = line.add<SubmitOptions>(
      "submit", "Run a suite as a Slurm job",
      "irfarm submit configs/mlir-releases.toml --cluster configs/clusters/cpu.toml",
      [&line](const SubmitOptions& given) {
        return submit(given, given.profile, givenOptions(*line.app.get_subcommand("submit")));
      });
  addRunOptions(command, options);
  command.get_option("--dry-run")->description("Print the batch script, and submit nothing");
  command.get_option("--ranks")->description("This many ranks, in place of the profile's");
  command.get_option("--resume")->description("Implied, since a requeued job must resume");
  command.add_option("--cluster", options.profile, "A cluster profile")
      ->type_name("FILE")
      ->required();
}

void addBisect(CommandLine& line) {
  auto [command, options] = line.add<BisectOptions>(
      "bisect", "Find the commit that regressed; exit with 1 if one did",
      "irfarm bisect suite.toml --good v1.2 --bad main -n 4", commands::bisect);
  addJob(command, options);
  command.add_option("--good,--old", options.good, "A revision without the change")
      ->type_name("REV")
      ->required();
  command.add_option("--bad,--new", options.bad, "A later one with it")
      ->type_name("REV")
      ->required();
  command.add_flag("--first-parent", options.firstParent,
                   "Name a merge, not a commit of its branch");
  command.add_flag("--improvement", options.improvement, "Find the commit that made it better");
  command.add_flag("--fresh", options.fresh, "Use no stored samples");
  addFormat(command, options.format, {"text", "json", "markdown"}, options.output);
}

void addNightly(CommandLine& line) {
  auto [command, options] = line.add<NightlyOptions>(
      "nightly", "Measure a branch's new head, and bisect what regressed",
      "irfarm nightly configs/nightly.toml --branch main -n 2",
      [&line](const NightlyOptions& given) {
        return commands::nightly(given, givenOptions(*line.app.get_subcommand("nightly")));
      });
  addJob(command, options);
  command.add_option("--branch", options.branch, "By default the suite's, or the one checked out")
      ->type_name("REF");
  CLI::Option* cluster =
      command
          .add_option("--cluster", options.cluster, "Fetch here, and do the rest as a Slurm job")
          ->type_name("FILE");
  command.add_flag("--no-wait", options.noWait, "Return once that job is queued")->needs(cluster);
  command.add_flag("--strict", options.strict, "Exit with 3 when inconclusive");
  addFormat(command, options.format, {"text", "json", "markdown"}, options.output);
}

/// An option that is spelt as its key is in a suite.
void addQuantity(CLI::App& command, const std::string& name, double& value,
                 double (*parse)(std::string_view), const std::string& help) {
  const auto read = [name, &value, parse](const std::string& text) {
    try {
      value = parse(text);
    } catch (const InputError& error) {
      throw InputError(name + ": " + error.what());
    }
  };
  command.add_option_function<std::string>(name, read, help);
}

void addHunt(CommandLine& line) {
  auto [command, options] = line.add<HuntOptions>(
      "hunt", "Search passes and shapes of input for time that grows too fast",
      "irfarm hunt configs/hunt-llvm.toml -n 2 --budget 5m", [&line](const HuntOptions& given) {
        return huntCommand(given, givenOptions(*line.app.get_subcommand("hunt")));
      });
  addJob(command, options);
  addQuantity(command, "--budget", options.settings.budgetSeconds, parseDuration,
              "How long each rank searches; 10m by default");
  command.add_option("--seed", options.settings.seed, "Of its choices; 0 by default")
      ->transform(wholeNumber());
  command
      .add_option("--rev", options.revisions,
                  "Build and search a revision; of two, the first is the baseline")
      ->type_name("REV")
      ->allow_extra_args(false);
  command.add_flag("--resume", options.settings.resume,
                   "Continue the newest hunt, if it is unfinished");
  command.add_option("--cluster", options.cluster, "Submit it as a Slurm job with this profile")
      ->type_name("FILE");
  addFormat(command, options.format, {"text", "json", "markdown", "html"}, options.output);
}

template <class Choice>
void addChoice(CLI::App& command, const std::string& name, Choice& value,
               const std::vector<std::string>& choices, const std::string& help) {
  const auto read = [&value](const std::string& text) { value = model::fromName<Choice>(text); };
  command.add_option_function<std::string>(name, read, help)->check(CLI::IsMember(choices));
}

/// The usual line would show a pair of brackets for each hidden command.
class AbHelp : public CLI::Formatter {
public:
  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return "Usage: " + name + " [OPTIONS] A [B...]\n";
  }
};

void addAb(CommandLine& line) {
  auto [command, options] = line.add<AbOptions>(
      "ab", "Judge commands against the first; exit with 1 if one is slower",
      "irfarm ab 'clang -O1 -fsyntax-only a.c' 'clang -O2 -fsyntax-only a.c'", commands::ab);
  command.formatter(std::make_shared<AbHelp>());
  // One by one, since in a list CLI11 would take "[ -f x ]" for several.
  for (char letter = 'A'; letter <= 'Z'; ++letter)
    command
        .add_option_function<std::string>(
            std::string(1, letter),
            [&lines = options.commands](const std::string& text) { lines.push_back(text); },
            letter == 'A' ? "The baseline, as you would type it"
                          : "A command to judge; up to 24 more may follow")
        ->required(letter == 'A')
        ->group(letter <= 'B' ? "Options" : "");
  command
      .add_option("-P,--parameter-scan", options.parameters.ranges,
                  "Give {NAME} each number in turn")
      ->type_name("NAME MIN MAX")
      ->allow_extra_args(false);
  command
      .add_option("-D,--parameter-step-size", options.parameters.step,
                  "The step of -P; 1 by default")
      ->type_name("STEP");
  command
      .add_option("-L,--parameter-list", options.parameters.lists,
                  "Give {NAME} each of these, with commas between")
      ->type_name("NAME VALUES")
      ->allow_extra_args(false);
  suite::Measure& measure = options.measure;
  addQuantity(command, "--threshold", measure.threshold, parsePercent,
              "The smallest change that matters; 2% by default");
  command.add_option_function<std::string>(
      "--memory-threshold",
      [&measure](const std::string& text) { measure.memoryThreshold = parsePercent(text); },
      "The same for peak memory; 5% by default");
  command.add_flag("--no-judge-memory{false}", measure.judgesMemory,
                   "Show peak memory without a verdict");
  addQuantity(command, "--timeout", measure.timeoutSeconds, parseDuration,
              "Of one execution; 120s by default");
  std::vector<std::string> choices = suite::metricChoices();
  // Device time comes from a report of phases, which only a suite can ask for.
  std::erase(choices, metrics::device->name);
  addChoice(command, "--metric", measure.metric, choices, "cpu by default");
  addChoice(command, "--pairing", measure.pairing, {"auto", "duet", "interleaved"},
            "auto by default, which finds out whether the two can run at once");
  const auto addCount = [app = &command](const char* name, auto& count, std::uint32_t least,
                                         const char* help) {
    app->add_option(name, count, help)
        ->transform(wholeNumber())
        ->check(CLI::Range(least, 1'000'000U).description(""));
  };
  addCount("--min-samples", options.minSamples, 1, "The fewest pairs");
  addCount("--max-samples", measure.maxSamples, 1, "The most pairs");
  addCount("-w,--warmup", options.warmup, 0, "Untimed executions of each; 1 by default");
  addCount("--cores", options.cores, 1, "Of each; by default 1, and several if it uses them");
  command
      .add_option("-p,--prepare", options.prepare,
                  "Runs untimed before each execution; one for all commands, or one for each")
      ->type_name("CMD")
      ->allow_extra_args(false);
  command.add_option("--store", options.store, "Keep the samples here")->type_name("DIR");
  addNoExplain(command, options.explains);
  addReport(command, options);
}

} // namespace

void addJobCommands(CommandLine& line) {
  addRun(line);
  addAb(line);
  addBisect(line);
  addNightly(line);
  addHunt(line);
  addSubmit(line);
}

} // namespace irfarm::cli
