#include "harness/cli/commands.h"
#include "harness/cli/mpirun.h"
#include "harness/cli/output.h"
#include "harness/cli/shell_line.h"
#include "harness/cli/verdict.h"
#include "harness/farm/job.h"
#include "harness/suite/shell_words.h"
#include "harness/support/error.h"
#include "harness/support/secrets.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::cli {
namespace {

constexpr std::array names{"A", "B"};

/// Short commands are noisy and cheap, so an open question gets more pairs while it is this quick.
constexpr double quickSeconds = 2;
constexpr std::uint32_t quickPairs = 600;

suite::Suite suiteOf(const AbOptions& options) {
  // Both or neither, so that the shell's start-up is no part of the difference.
  const bool usesShell = std::ranges::count_if(options.commands, needsShell) > 0;
  suite::Suite suite{
      .name = "ab", .folder = fs::current_path(), .text = "irfarm " + shellJoin(options.arguments)};
  suite.maskedText = secrets::masked(suite.text);
  for (std::size_t side = 0; side < names.size(); ++side) {
    const std::string& line = options.commands[side];
    const suite::Command words = usesShell ? inShell(line) : suite::shellWords(line);
    suite.subjects.push_back({.name = names[side], .vars = {{"command", {words, true}}}});
    if (!options.prepare.empty())
      suite.subjects.back().vars["prepare"] = {inShell(options.prepare), true};
  }
  suite::Measure measure = options.measure;
  measure.minSamples = options.minSamples.value_or(
      std::min(measure.minSamples, measure.maxSamples.value_or(measure.minSamples)));
  if (measure.minSamples > measure.maxSamples.value_or(measure.minSamples))
    throw InputError("--min-samples is above --max-samples");
  suite.workloads.push_back(
      {.name = "commands",
       .measure = measure,
       .files = {{.path = "/dev/null"}},
       .command = {"{command}"},
       .prepare = options.prepare.empty() ? suite::Command() : suite::Command{"{prepare}"},
       .warmup = options.warmup,
       .cores = options.cores});
  for (const judge::Refusal& refusal :
       judge::refuseDuet(suite::circumstancesOf(suite.workloads.front())))
    throw InputError(fmt::format("--{}: {}", refusal.key, refusal.message));
  return suite;
}

judge::Comparison compareIn(const judge::Evidence& evidence) {
  return judge::compare({&evidence, 0}, {&evidence, 1});
}

record::Run measure(farm::Farm& farm, const AbOptions& options) {
  // The farm announces a run of its own, which is noise when nobody keeps it.
  plan::Recipe recipe{.purpose =
                          options.store.empty() ? record::Purpose::Confirm : record::Purpose::Run};
  record::Run run = farm.measure(recipe, farm::Reuse::Nothing).run;
  if (options.measure.maxSamples || !run.header.complete ||
      run.header.finished - run.header.started >= quickSeconds ||
      compareIn(judge::Evidence(run)).verdict() != stats::Verdict::Inconclusive)
    return run;
  recipe.maxSamples = std::max(quickPairs, options.minSamples.value_or(0));
  return farm.measure(recipe, farm::Reuse::Nothing).run;
}

} // namespace

int ab(const AbOptions& options) {
  if (farm::World::isLaunched())
    throw InputError("ab runs alone, not under mpirun or srun's MPI");
  suite::Suite suite = suiteOf(options);
  for (const std::string& line : options.commands)
    for (const std::string_view word : split(line, ' '))
      requireNotInput(options.output, word);
  const TempFolder temporary;
  record::Run run;
  farm::runJob({.loadSuite = [&] { return suite; },
                .store = options.store.empty() ? temporary.path() : fs::path(options.store),
                .isTerminal = joinJob()},
               [&](farm::Farm& farm) {
                 run = measure(farm, options);
                 return Fine;
               });
  const judge::Evidence evidence(run);
  judge::Comparison comparison = compareIn(evidence);
  if (options.store.empty())
    comparison.runs = {};
  comparison.notes.insert(comparison.notes.begin(),
                          {"A is " + secrets::masked(options.commands[0]),
                           "B is " + secrets::masked(options.commands[1])});
  return emitVerdict(comparison, {{{&evidence, 0}, {&evidence, 1}}}, options);
}

} // namespace irfarm::cli
