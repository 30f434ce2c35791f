#include "harness/inquire/shrink/command_measurer.h"

#include "harness/base/support/error.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/inquire/ab/shell_line.h"
#include "harness/inquire/shrink/full_verdict.h"
#include "harness/lab/farm/stop_signal.h"
#include "harness/lab/measure/core_claim.h"

#include <fmt/format.h>

namespace irfarm::shrink {
namespace {

constexpr std::string_view inputMark = "{input}";
constexpr std::string_view outputMark = "{output}";
/// Waiting for another irfarm's core costs budget, so a busy one is then shared.
constexpr double corePatienceSeconds = 2;
/// A candidate that takes so much longer than the original has hung.
constexpr double timeoutFactor = 4;
constexpr double leastTimeoutSeconds = 10;
/// A verdict on so large a change rests on solo pairs, so duets would be wasted on it.
constexpr double obviousRatio = 2;

/// The path is quoted as the place of each mark asks: bare, or within either kind of quotes.
std::string filledIn(std::string_view line, std::string_view mark, const std::string& path) {
  const std::string word = shellQuote(path);
  std::string filled;
  std::string quote;
  while (!line.empty()) {
    if (line.starts_with(mark)) {
      filled += word == path ? word : fmt::format("{0}{1}{0}", quote, word);
      line.remove_prefix(mark.size());
      continue;
    }
    const std::string_view piece = line.substr(0, line[0] == '\\' && quote != "'" ? 2 : 1);
    if (piece == quote)
      quote.clear();
    else if (quote.empty() && (piece == "'" || piece == "\""))
      quote = piece;
    filled += piece;
    line.remove_prefix(piece.size());
  }
  return filled;
}

std::vector<std::string> linesFor(const Settings& settings, const fs::path& file,
                                  const fs::path& scratch) {
  const auto lineOf = [&](std::size_t side) {
    return filledIn(filledIn(settings.commands[side], inputMark, file), outputMark,
                    scratch / fmt::format("output-{}", side));
  };
  return {lineOf(0), lineOf(1)};
}

} // namespace

CommandMeasurer::CommandMeasurer(const Settings& settings)
    : settings(settings), workspace(launcher::installedLauncher(), farm::watchForStop()),
      copy(fs::absolute(workspace.scratch()) / ("input" + settings.input.extension().string())),
      method{.timeoutSeconds = settings.timeoutSeconds} {
  for (const std::string& line : settings.commands)
    if (line.find(inputMark) == std::string::npos)
      throw InputError(
          fmt::format("each command must hold {}, where the file goes: {}", inputMark, line));
  const std::vector<std::string> lines = linesFor(settings, copy, copy.parent_path());
  // Both or neither, as in `ab`.
  const bool usesShell = std::ranges::count_if(lines, ab::needsShell) > 0;
  for (std::size_t side = 0; side < commands.size(); ++side)
    commands[side] = usesShell ? ab::inShell(lines[side]) : shellWords(lines[side]);
}

void CommandMeasurer::limitTo(double seconds) {
  budgetStart = std::chrono::steady_clock::now();
  budgetSeconds = seconds;
}

double CommandMeasurer::secondsLeft() const {
  return budgetSeconds -
         std::chrono::duration<double>(std::chrono::steady_clock::now() - budgetStart).count();
}

launcher::Launch CommandMeasurer::launchOf(std::size_t side,
                                           const std::vector<std::uint32_t>& cores) const {
  const double left = secondsLeft();
  if (left <= 0)
    throw BudgetSpent();
  launcher::Launch launch = workspace.prepare(
      {.argv = commands[side], .folder = fs::current_path()}, {.cores = cores}, method);
  launch.limits.seconds = std::min(launch.limits.seconds, left);
  launch.limits.sharesCore = isDuet;
  return launch;
}

void CommandMeasurer::finish(std::size_t side, const launcher::Launch& launch, Timing& timing) {
  measure::Workspace::Runner& runner = workspace.runner(side);
  const launcher::Outcome outcome = workspace.wait(runner);
  (side == 0 ? timing.base : timing.head) = outcome.totals[method.metric];
  longestSeconds = std::max(longestSeconds, outcome.totals[metrics::wall]);
  if (const auto failed = measure::failureOf(outcome, launch, runner))
    timing.failure = trim(fmt::format("{} {}\n{}", side == 0 ? 'A' : 'B',
                                      launcher::describe(outcome, launch.limits),
                                      endOf(measure::errorTail(runner), 600)));
}

Timing CommandMeasurer::time(const std::string& text, double leastHead) {
  std::vector<std::uint32_t> cores = node.cores;
  cores.resize(std::min(cores.size(), coreCount));
  const measure::CoreClaim claim(node, cores, workspace.cancellation(), corePatienceSeconds);
  if (!claim.cores().empty())
    cores = claim.cores();
  Timing timing;
  if (isDuet) {
    const std::array launches{launchOf(0, cores), launchOf(1, cores)};
    writeFile(copy, text);
    for (const std::size_t side : {0, 1})
      workspace.runner(side).launcher.start(launches[side]);
    for (const std::size_t side : {0, 1})
      finish(side, launches[side], timing);
  } else {
    for (const std::size_t side : {1, 0}) {
      const launcher::Launch launch = launchOf(side, cores);
      // Each time, since a command may change its input.
      writeFile(copy, text);
      workspace.runner(side).launcher.start(launch);
      finish(side, launch, timing);
      if (leastHead > 0 && (!timing.failure.empty() || timing.head < leastHead))
        break;
    }
  }
  if (!timing.failure.empty() && secondsLeft() <= 0)
    throw BudgetSpent();
  return last = timing;
}

FullVerdict CommandMeasurer::judge(const std::string& text) {
  // On the output where that will do, so that the report's commands can be run again.
  const bool isInOutput = hasJudged && settings.output.extension() == copy.extension() &&
                          tryReadFile(settings.output) == text;
  const fs::path file = isInOutput ? fs::absolute(settings.output) : copy;
  writeFile(copy, text);
  // `time` has just warmed them up.
  ab::Settings options{.commands = linesFor(settings, file, copy.parent_path()),
                       .measure = {.timeoutSeconds = settings.timeoutSeconds},
                       .warmup = 0};
  if (last.head > obviousRatio * last.base)
    options.measure.pairing = suite::Pairing::Interleaved;
  FullVerdict verdict = compareInFull(options, settings.isTerminal);
  if (tryReadFile(file) != text)
    throw InputError("a command changes its input, so its executions cannot be compared");
  if (const judge::Row* row = slowerRowOf(verdict.trial.comparison); row && !hasJudged)
    follow(*row);
  hasJudged = true;
  return verdict;
}

void CommandMeasurer::follow(const judge::Row& row) {
  method.metric = row.series->metric;
  method.timeoutSeconds = std::min(settings.timeoutSeconds,
                                   std::max(leastTimeoutSeconds, timeoutFactor * longestSeconds));
  isDuet = row.mode == model::Mode::Duet;
  coreCount = std::max(row.cores, 1U);
}

} // namespace irfarm::shrink
