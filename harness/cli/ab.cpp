#include "harness/cli/commands.h"
#include "harness/cli/mpirun.h"
#include "harness/cli/output.h"
#include "harness/cli/verdict.h"
#include "harness/farm/job.h"
#include "harness/suite/shell_words.h"
#include "harness/support/error.h"
#include "harness/support/process.h"
#include "harness/support/text.h"

#include <algorithm>

namespace irfarm::cli {
namespace {

constexpr std::array names{"A", "B"};

/// Short commands are noisy and cheap, so an open question gets more pairs while it is this quick.
constexpr double quickSeconds = 2;
constexpr std::uint32_t quickPairs = 600;

/// Whether it is more than a program with arguments: a pipe, a variable, a built-in.
bool needsShell(const std::string& line) {
  char quote = 0;
  for (const char letter : line) {
    const std::string_view special = quote == 0     ? "|&;<>()$`*?[~#{\\\n"
                                     : quote == '"' ? "$`\\"
                                                    : "";
    if (special.find(letter) != std::string_view::npos)
      return true;
    if ((letter == '\'' || letter == '"') && (quote == 0 || quote == letter))
      quote = quote == 0 ? letter : '\0';
  }
  const suite::Command words = suite::shellWords(line);
  if (words.empty())
    throw InputError("a command is empty");
  if (findProgram(words.front()))
    return false;
  if (words.front().find('=') == std::string::npos &&
      (words.front().find('/') != std::string::npos ||
       !runProcess({{"sh", "-c", "command -v -- \"$0\"", words.front()}}).succeeded()))
    throw InputError("cannot start '" + words.front() + "': there is no such program");
  return true;
}

suite::Suite suiteOf(const AbOptions& options) {
  // Both or neither, so that the shell's start-up is no part of the difference.
  const bool usesShell = std::ranges::count_if(options.commands, needsShell) > 0;
  suite::Suite suite{
      .name = "ab", .folder = fs::current_path(), .text = "irfarm " + shellJoin(options.arguments)};
  for (std::size_t side = 0; side < names.size(); ++side) {
    const std::string& line = options.commands[side];
    const suite::Command words =
        usesShell ? suite::Command{"sh", "-c", line} : suite::shellWords(line);
    suite.subjects.push_back({.name = names[side], .vars = {{"command", {words, true}}}});
  }
  suite::Measure measure = options.measure;
  measure.minSamples = options.minSamples.value_or(
      std::min(measure.minSamples, measure.maxSamples.value_or(measure.minSamples)));
  if (measure.minSamples > measure.maxSamples.value_or(measure.minSamples))
    throw InputError("--min-samples is above --max-samples");
  suite.workloads.push_back({.name = "commands",
                             .measure = measure,
                             .files = {{.path = "/dev/null"}},
                             .command = {"{command}"},
                             .warmup = options.warmup,
                             .cores = options.cores});
  return suite;
}

record::Run measure(const suite::Suite& suite, const std::string& store) {
  const TempFolder temporary;
  // The farm announces a run of its own, which is noise when nobody keeps it.
  const plan::Recipe recipe{.purpose =
                                store.empty() ? record::Purpose::Confirm : record::Purpose::Run};
  record::Run run;
  farm::runJob({.loadSuite = [&] { return suite; },
                .store = store.empty() ? temporary.path() : fs::path(store),
                .isTerminal = joinJob()},
               [&](farm::Farm& farm) {
                 run = farm.measure(recipe, farm::Reuse::Nothing).run;
                 return Fine;
               });
  return run;
}

judge::Comparison compareIn(const judge::Evidence& evidence) {
  return judge::compare({&evidence, 0}, {&evidence, 1});
}

} // namespace

int ab(const AbOptions& options) {
  if (farm::World::isLaunched())
    throw InputError("ab runs alone, not under mpirun or srun's MPI");
  suite::Suite suite = suiteOf(options);
  record::Run run = measure(suite, options.store);
  if (!options.measure.maxSamples && run.header.complete &&
      run.header.finished - run.header.started < quickSeconds &&
      compareIn(judge::Evidence(run)).verdict() == stats::Verdict::Inconclusive) {
    suite.workloads.front().measure.maxSamples =
        std::max(quickPairs, options.minSamples.value_or(0));
    run = measure(suite, options.store);
  }
  const judge::Evidence evidence(run);
  judge::Comparison comparison = compareIn(evidence);
  if (options.store.empty())
    comparison.runs = {};
  comparison.notes.insert(comparison.notes.begin(),
                          {"A is " + options.commands[0], "B is " + options.commands[1]});
  return emitVerdict(comparison, {{{&evidence, 0}, {&evidence, 1}}}, options);
}

} // namespace irfarm::cli
