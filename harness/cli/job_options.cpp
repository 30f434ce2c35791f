#include "harness/cli/command_line.h"
#include "harness/cli/commands.h"
#include "harness/suite/quantities.h"
#include "harness/support/error.h"

namespace irfarm::cli {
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
  addOnly(command, options.selection.only, "Measure");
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
  command.add_flag("--dry-run", options.dryRun, "Print the plan, and measure nothing");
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
  auto [command, options] =
      line.add<BisectOptions>("bisect", "Find the commit that regressed; exit with 1 if one did",
                              "irfarm bisect suite.toml --good v1.2 --bad main -n 4", bisect);
  addJob(command, options);
  command.add_option("--good", options.good, "A revision without the regression")
      ->type_name("REV")
      ->required();
  command.add_option("--bad", options.bad, "A later one with it")->type_name("REV")->required();
  command.add_flag("--first-parent", options.firstParent,
                   "Name a merge, not a commit of its branch");
  command.add_flag("--fresh", options.fresh, "Use no stored samples");
  addFormat(command, options.format, {"text", "json"}, options.output);
}

void addNightly(CommandLine& line) {
  auto [command, options] = line.add<NightlyOptions>(
      "nightly", "Measure a branch's new head, and bisect what regressed",
      "irfarm nightly configs/nightly.toml --branch main -n 2",
      [&line](const NightlyOptions& given) {
        return nightly(given, givenOptions(*line.app.get_subcommand("nightly")));
      });
  addJob(command, options);
  command.add_option("--branch", options.branch, "By default the suite's, or the one checked out")
      ->type_name("REF");
  CLI::Option* cluster =
      command
          .add_option("--cluster", options.cluster, "Fetch here, and do the rest as a Slurm job")
          ->type_name("FILE");
  command.add_flag("--no-wait", options.noWait, "Return once that job is queued")->needs(cluster);
  command.add_flag("--no-fetch", options.noFetch, "Take the branch as it was last fetched");
  command.add_flag("--strict", options.strict, "Exit with 3 when inconclusive");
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

template <class Choice>
void addChoice(CLI::App& command, const std::string& name, Choice& value,
               const std::vector<std::string>& choices, const std::string& help) {
  const auto read = [&value, choices](const std::string& text) {
    value = static_cast<Choice>(std::ranges::find(choices, text) - choices.begin());
  };
  command.add_option_function<std::string>(name, read, help)->check(CLI::IsMember(choices));
}

void addAb(CommandLine& line) {
  auto [command, options] = line.add<AbOptions>(
      "ab", "Judge command B against command A; exit with 1 if it is slower",
      "irfarm ab 'clang -O1 -fsyntax-only a.c' 'clang -O2 -fsyntax-only a.c'", ab);
  command.add_option("A", options.commands[0], "The baseline, as you would type it")->required();
  command.add_option("B", options.commands[1], "The command to judge")->required();
  suite::Measure& measure = options.measure;
  addQuantity(command, "--threshold", measure.threshold, suite::parsePercent,
              "The smallest change that matters; 2% by default");
  addQuantity(command, "--timeout", measure.timeoutSeconds, suite::parseDuration,
              "Of one execution; 120s by default");
  addChoice(command, "--metric", measure.metric, {"cpu", "wall", "instructions"}, "cpu by default");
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
  addCount("--warmup", options.warmup, 0, "Untimed executions of each; 1 by default");
  addCount("--cores", options.cores, 1, "Of each; by default 1, and several if it uses them");
  command.add_option("--prepare", options.prepare, "Runs untimed before each execution")
      ->type_name("CMD");
  command.add_option("--store", options.store, "Keep the samples here")->type_name("DIR");
  addReport(command, options);
}

} // namespace

void addJobCommands(CommandLine& line) {
  addRun(line);
  addAb(line);
  addBisect(line);
  addNightly(line);
  addSubmit(line);
}

} // namespace irfarm::cli
