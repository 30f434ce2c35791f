#include "harness/inquire/ab/ab.h"

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/inquire/ab/shell_line.h"

#include <fmt/format.h>

namespace irfarm::ab {
namespace {

/// Short commands are noisy and cheap, so an open question gets more pairs while it is this quick.
constexpr double quickSeconds = 2;
constexpr std::uint32_t quickPairs = 600;

/// One subject, as it was typed.
struct Line {
  std::string name;
  std::string command;
  std::string prepare;
};

std::vector<Line> linesOf(const Settings& options) {

  if (options.prepare.size() > 1 && options.prepare.size() != options.commands.size())
    throw InputError("give --prepare once, or once for each command");
  std::vector<Line> lines(options.commands.size());
  for (std::size_t index = 0; index < lines.size(); ++index)
    lines[index] = {std::string(1, static_cast<char>('A' + index)), options.commands[index],
                    options.prepare.empty() ? "" : options.prepare[index % options.prepare.size()]};
  return lines;
}

suite::Measure measureOf(const Settings& options) {
  suite::Measure measure = options.measure;
  measure.minSamples = options.minSamples.value_or(
      std::min(measure.minSamples, measure.maxSamples.value_or(measure.minSamples)));
  if (measure.minSamples > measure.maxSamples.value_or(measure.minSamples))
    throw InputError("--min-samples is above --max-samples");
  return measure;
}

/// A variable that holds `words`, with {size} where they have the scan's own name for that.
suite::Value variableOf(suite::Command words, const Scan& scan) {
  for (std::string& word : words) {
    word = replaced(replaced(word, "{", "{{"), "}", "}}");
    if (!scan.sizes.empty())
      word = replaced(word, "{{" + scan.sizeName + "}}", "{size}");
  }
  return {std::move(words), true, true};
}

void addWorkload(suite::Suite& suite, const Settings& options, const std::vector<Line>& lines,
                 const Scan& scan, const Choice& choice) {
  const std::string number = suite.workloads.empty() ? "" : std::to_string(suite.workloads.size());
  const std::string name(trim(choice.label() + " " + printable(scan.sizeName)));
  suite::WorkloadSpec& workload = suite.workloads.emplace_back(suite::WorkloadSpec{
      {.measure = measureOf(options), .warmup = options.warmup}, name.empty() ? "commands" : name});
  // The commands find their own inputs.
  if (scan.sizes.empty())
    workload.files = {{.path = "/dev/null"}};
  else
    workload.generate = {"true"};
  workload.sizes = scan.sizes;
  workload.command = {"{command" + number + "}"};
  if (!options.prepare.empty())
    workload.prepare = {"{prepare" + number + "}"};
  workload.cores = options.cores;

  Choice example = choice;
  if (!scan.sizes.empty())
    example.values.emplace_back(scan.sizeName, std::to_string(scan.sizes.front()));
  // All or none, so that the shell's start-up is no part of a difference.
  const bool usesShell = std::ranges::count_if(lines, [&](const Line& line) {
                           return needsShell(example.applyTo(line.command));
                         }) > 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string command = choice.applyTo(lines[index].command);
    suite::Variables& vars = suite.subjects[index].vars;
    vars["command" + number] = variableOf(usesShell ? inShell(command) : shellWords(command), scan);
    if (!options.prepare.empty())
      vars["prepare" + number] = variableOf(inShell(choice.applyTo(lines[index].prepare)), scan);
  }
}

std::vector<lab::Trial> trialsOf(const std::shared_ptr<const model::Run>& run) {
  std::vector<lab::Trial> trials;
  for (const std::uint32_t head : model::headsOf(*run))
    trials.push_back(lab::trialOf(run, 0, head));
  return trials;
}

} // namespace

suite::Suite suiteOf(const Settings& options) {
  std::vector<std::string> typed = options.commands;
  typed.insert(typed.end(), options.prepare.begin(), options.prepare.end());
  Scan scan = scanOf(options.parameters, typed);
  std::vector<Line> lines = linesOf(options);
  if (lines.size() == 1 && scan.choices.size() > 1) {
    const Line only = lines.front();
    lines.clear();
    for (const Choice& choice : std::exchange(scan.choices, {Choice()}))
      lines.push_back({secrets::masked(choice.label()), choice.applyTo(only.command),
                       choice.applyTo(only.prepare)});
  }

  suite::Suite suite{
      .name = "ab", .folder = fs::current_path(), .text = "irfarm " + shellJoin(options.arguments)};
  suite.maskedText = secrets::masked(suite.text);
  for (const Line& line : lines)
    suite.subjects.push_back({.name = line.name});
  for (const Choice& choice : scan.choices)
    addWorkload(suite, options, lines, scan, choice);
  for (const judge::Refusal& refusal :
       judge::refuseDuet(suite::circumstancesOf(suite.workloads.front())))
    throw InputError(fmt::format("--{}: {}", refusal.key, refusal.message));
  return suite;
}

std::vector<lab::Trial> compareCommands(lab::Lab& lab, const Settings& options) {
  // The farm announces a run of its own, which is noise when nobody keeps it.
  lab::Request request{options.store.empty() ? model::Purpose::Confirm : model::Purpose::Run};
  std::vector<lab::Trial> trials = trialsOf(lab.measure({}, request));
  const model::Header& header = trials.front().run->header;
  const auto isOpen = [](const lab::Trial& trial) {
    return trial.comparison.basis != judge::Basis::Alone &&
           trial.comparison.verdict() == stats::Verdict::Inconclusive;
  };
  if (options.measure.maxSamples || !header.complete ||
      header.finished - header.started >= quickSeconds || std::ranges::none_of(trials, isOpen))
    return trials;
  request.maxSamples = std::max(quickPairs, options.minSamples.value_or(0));
  return trialsOf(lab.measure({}, request));
}
} // namespace irfarm::ab
