#include "harness/base/support/hash.h"
#include "harness/commands/hunt.h"
#include "harness/commands/job.h"
#include "harness/commands/output.h"
#include "harness/commands/rank_reports.h"
#include "harness/commands/stored_case.h"
#include "harness/inquire/repro/bug_report.h"
#include "harness/inquire/repro/reproducer.h"
#include "harness/inquire/shrink/summary.h"
#include "harness/lab/build/mirror.h"
#include "harness/report/wording.h"

#include <fmt/format.h>

namespace irfarm::commands {
namespace {

using judge::Row;

/// Of one workload's sizes, the one that got worse by most.
const Row& chooseRow(const judge::Comparison& comparison) {
  const Row& first = comparison.rows.front();
  for (const Row& row : comparison.rows)
    if (row.workload != first.workload || row.file != first.file)
      throw InputError(fmt::format("--only matches {} and {}; a reproducer is of one case",
                                   first.name(), row.name()));
  return *std::ranges::max_element(comparison.rows, {}, [](const Row& row) {
    return std::tuple(row.verdict == stats::Verdict::Regressed, report::isTotal(*row.series),
                      row.size, row.logRatio ? row.logRatio->value : 0);
  });
}

plan::Experiment experimentOf(const judge::Comparison& comparison, const Row& row,
                              const std::string& store) {
  RunOptions job = jobOf(comparison, store);
  job.selection.named = {row.name()};
  const suite::Suite suite = loadSuite(job);
  plan::ExperimentSpec spec{job.selection};
  if (!job.revisions.empty()) {
    build::Builder builder(suite);
    for (const git::Revision& revision : resolveAll(build::openRepository(suite), job.revisions)) {
      const build::Slot slot = builder.reserve(revision.commit);
      if (!builder.isBuilt(slot))
        throw InputError(
            fmt::format("the build of {} has left the cache; `irfarm run --rev` makes it again",
                        revision.name));
      spec.installs.push_back(farm::installOf(revision, slot));
    }
  }
  return plan::makeExperiment(suite, spec);
}

/// The report's figures would be of another input.
void requireUnchanged(const plan::Experiment& experiment, const gate::Answer& answer,
                      const Row& row) {
  const std::optional<suite::InputFile>& file = experiment.files.back();
  // The hash of a program that is called covers its arrays too.
  if (!file || file->call.isGiven())
    return;
  const std::uint64_t hash = hashFile(file->path);
  for (const auto& loaded : answer.runs)
    for (const model::Sample& sample : loaded->run.samples)
      if (sample.inputHash == hash &&
          loaded->run.keyOf(loaded->run.cases[sample.caseIndex]) == row.key())
        return;
  throw InputError(fmt::format("{} has changed since it was measured; run the suite again",
                               file->path.string()));
}

/// Replaces the reproducer's input, and says what became of it. Nothing if it was left as it is.
std::optional<std::string> shrinkInput(const repro::Reproducer& reproducer,
                                       const fs::path& suiteFolder) {
  const TempFolder scratch;
  const fs::path own = fs::absolute(scratch.path());
  const shrink::Settings settings{
      .input = reproducer.input(),
      .commands = {reproducer.measuredLine(0, own), reproducer.measuredLine(1, own)},
      .output = own / reproducer.input().filename(),
      .isTerminal = joinJob()};
  fs::current_path(suiteFolder);
  const shrink::Shrunk result = shrink::shrinkFile(settings);
  if (!result.verdict || result.isInDoubt) {
    for (const std::string& note : result.notes)
      warn(note);
    return std::nullopt;
  }
  writeFile(reproducer.input(), result.text);
  return shrink::summaryOf(result, "the measured input", reproducer.input().filename());
}

} // namespace

int repro(const ReproOptions& options) {
  const fs::path folder = (fs::weakly_canonical(fs::absolute(options.folder)) / "").parent_path();
  if (fs::exists(folder) && (!fs::is_directory(folder) || !fs::is_empty(folder)))
    throw InputError(
        fmt::format("-o: {} is not an empty folder, and is left as it is", options.folder));
  if (options.run.empty())
    measureFinding(options, options.only.front());
  gate::Answer answer = gate::ask(options, warn);
  judge::Comparison& comparison = answer.comparison;
  const judge::Comparison whole = comparison;
  narrow(comparison, options.only);
  const Row row = chooseRow(comparison);
  // The other sizes give the report its growth.
  if (row.size > 0) {
    comparison = whole;
    narrow(comparison, {row.workload});
  }
  for (const std::string& doubt : comparison.doubts)
    warn(doubt);

  const plan::Experiment experiment = experimentOf(comparison, row, options.store);
  requireUnchanged(experiment, answer, row);
  if (row.verdict != stats::Verdict::Regressed && comparison.basis != judge::Basis::Alone)
    warn(fmt::format("{} did not regress from {} to {}", row.label(), comparison.base,
                     comparison.head));
  fs::create_directories(folder);
  repro::Reproducer reproducer(
      experiment, static_cast<std::uint32_t>(experiment.run.cases.size() - 1), row.step, folder);
  reproducer.writeScript();
  std::optional<std::string> shrunk;
  try {
    if (options.shrinks)
      shrunk = shrinkInput(reproducer, experiment.folder);
  } catch (const InputError& error) {
    warn(error.what());
  }
  if (options.shrinks && !shrunk)
    warn("the reproducer has the whole input");
  const std::vector<model::Machine>& machines = answer.sides[judge::Head].run().machines;
  const std::string versions = reproducer.versions();
  writeFile(folder / "versions.txt", versions);
  writeFile(folder / "README.md",
            repro::bugReport(comparison, row,
                             machines.empty() ? "an unknown machine" : machines.front().describe(),
                             versions, reproducer.required, shrunk.value_or("")));
  if (const std::optional<std::string> problem = reproducer.check()) {
    warn(fmt::format("wrote {}, but its run.sh lacks something, and {}", options.folder, *problem));
    return Incomplete;
  }
  emit(report::wrap(
      fmt::format("Wrote {} for {}. Read it before you share it.", options.folder, row.label())));
  return comparison.doubts.empty() && options.shrinks == shrunk.has_value() ? Fine : Incomplete;
}

} // namespace irfarm::commands
