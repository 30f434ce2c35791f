#include "harness/judge/notes.h"

#include "harness/base/stats/tuning.h"
#include "harness/base/support/text.h"
#include "harness/judge/imports.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::judge {

using namespace model;

namespace {

/// The tracks that hold `measured`'s side of a comparison with `other`.
std::vector<Track> tracksWith(const MeasuredSubject& measured, const MeasuredSubject& other) {
  const std::uint32_t head = measured.subject == 0 && measured.evidence == other.evidence
                                 ? other.subject
                                 : measured.subject;
  std::vector<Track> tracks = tracksOf(measured.run());
  if (head != 0)
    std::erase_if(tracks, [&](Track track) { return track.head != head; });
  return tracks;
}

void noteTargets(std::vector<std::string>& notes, const Run& run) {
  std::map<std::string, std::vector<std::string>> workloadsByNote;
  std::set<std::string> gpus;
  for (const Machine& machine : run.machines)
    if (!machine.gpu.empty())
      gpus.insert(fmt::format("{}, driver {}", machine.gpu, machine.gpuDriver));
  for (const Workload& workload : run.workloads) {
    if (workload.runTarget == "host" && workload.compileTarget == "cuda")
      workloadsByNote["compiled to PTX, but ran on the host, not on a GPU"].push_back(
          workload.name);
    else if (workload.runTarget == "simt")
      workloadsByNote["ran on the simt emulator, whose times are not a GPU's"].push_back(
          workload.name);
    else if (workload.gpus > 0 && !gpus.empty())
      workloadsByNote[fmt::format("ran on {}", fmt::join(gpus, "; "))].push_back(workload.name);
  }
  for (const auto& [note, workloads] : workloadsByNote)
    notes.push_back(fmt::format("{}: {}.", fmt::join(workloads, ", "), note));
}

void noteCores(Comparison& comparison) {
  std::map<std::string, std::array<std::uint32_t, 2>> byWorkload;
  for (const Row& row : comparison.rows)
    if (row.cores > 0) {
      std::uint32_t& cores = byWorkload[row.workload][row.mode == Mode::Multicore];
      cores = std::max(cores, row.cores);
    }
  std::map<std::string, std::vector<std::string>> workloadsByNote;
  for (const auto& [workload, cores] : byWorkload)
    workloadsByNote[cores[0] > 0 && cores[1] > 0 ? fmt::format("{}, and {} for wall time",
                                                               countOf(cores[0], "core"), cores[1])
                                                 : countOf(std::ranges::max(cores), "core")]
        .push_back(workload);
  for (const auto& [note, workloads] : workloadsByNote)
    comparison.notes.push_back(
        workloadsByNote.size() == 1
            ? fmt::format("Each side had {}.", note)
            : fmt::format("{}: each side had {}.", fmt::join(workloads, ", "), note));
}

void noteMethods(Comparison& comparison, const MeasuredSubject& base, const MeasuredSubject& head) {
  std::set<std::string> workloads;
  for (const Track track : tracksWith(head, base)) {
    const std::string& workload = head.run().workloadOf(track).name;
    const std::string& file = head.evidence->sharedFile(track);
    if (const Method method = chooseMethod(head.evidence->circumstances(track));
        !method.reason.empty() && workloads.insert(workload).second)
      comparison.notes.push_back(fmt::format("{}: the sides ran one after the other, because {}{}.",
                                             workload, method.reason,
                                             file.empty() ? "" : ", such as " + file));
  }
}

void addFlakes(Comparison& comparison, const MeasuredSubject& measured,
               const MeasuredSubject& other) {
  const Run& run = measured.run();
  for (const Track track : tracksWith(measured, other)) {
    const Side side = measured.subject == track.head ? Head : Base;
    const std::vector<std::size_t>& flakes = measured.evidence->flakes(track, side);
    if (flakes.empty() || measured.evidence->failure(track, side))
      continue;
    const Attempts& attempts = measured.evidence->attempts(track);
    const auto failures = static_cast<std::uint32_t>(flakes.size());
    const Flake& flake = comparison.flakes.emplace_back(
        Flake{caseLabel(run, run.cases[track.caseIndex]), measured.name(), failures,
              attempts.made[side] - attempts.failed[side] + failures,
              run.samples[flakes.back()].failure});
    comparison.notes.push_back(fmt::format(
        "{}: {} is flaky. It failed in {} of {}, which were taken again. The last time it {}.",
        flake.caseLabel, flake.subject, flake.failures, countOf(flake.executions, "execution"),
        flake.last.message));
  }
}

/// An output that is not judged can still explain a change in time.
void noteOutputs(Comparison& comparison) {
  std::map<std::string, const Row*> largest;
  const auto changeOf = [](const Row* row) { return std::abs(row->logRatio->value); };
  for (const Row& row : comparison.unjudged)
    if (row.series->phase == outputSize && row.logRatio &&
        changeOf(&row) > std::log1p(row.threshold))
      if (const Row*& known = largest[row.workload]; !known || changeOf(&row) > changeOf(known))
        known = &row;
  for (const auto& [workload, row] : largest)
    comparison.notes.push_back(fmt::format("{}: an output's size went from {} to {}.", workload,
                                           formatBytes(row->level[Base]),
                                           formatBytes(row->level[Head])));
}

void noteNotRun(Comparison& comparison) {
  std::map<std::string, std::vector<const Row*>> byWorkload;
  for (const Row& row : comparison.unjudged)
    if (row.note.starts_with(notRunNote))
      byWorkload[row.workload].push_back(&row);
  for (const auto& [workload, rows] : byWorkload)
    comparison.notes.push_back(fmt::format(
        "{} was {}{}. An entry of `files` can give a function and its inputs.",
        rows.front()->label(), rows.front()->note,
        rows.size() > 1 ? fmt::format("; so were {}", countOf(rows.size() - 1, "other file"))
                        : ""));
}

} // namespace

void addNotes(Comparison& comparison, const MeasuredSubject& base, const MeasuredSubject& head) {
  std::vector<std::string>& notes = comparison.notes;
  if (comparison.stoppedEarly)
    notes.emplace_back("The run stopped early; the same command with `--resume` continues it.");
  if (head.run().header.isNarrow && !comparison.totals.empty())
    notes.emplace_back(
        "The run had only some of the suite's cases, and a total is of those that are compared.");
  if (comparison.basis == Basis::Chained)
    notes.push_back(fmt::format("These two never ran as a pair. Each was paired with {}, and the "
                                "ratios are chained, which widens the intervals.",
                                head.run().subjects.front().name));
  if (comparison.basis == Basis::Unpaired)
    notes.emplace_back("These two never ran as a pair. They are compared unpaired, allowing for "
                       "drift between runs, so only a large change in time can be seen.");
  for (const Workload& workload : head.run().workloads)
    if (workload.isSimulated)
      notes.push_back(fmt::format(
          "{}: {} were counted by {}, as hardware counters were unavailable.", workload.name,
          workload.metric->name, workload.instrument.empty() ? "cachegrind" : workload.instrument));
  if (!isImported(head.run()))
    noteCores(comparison);
  noteMethods(comparison, base, head);
  if (comparison.basis != Basis::Alone)
    addFlakes(comparison, base, head);
  addFlakes(comparison, head, base);
  noteOutputs(comparison);
  noteNotRun(comparison);
  noteTargets(notes, head.run());
  for (const std::string& workload : head.evidence->unsteadyInputs())
    notes.push_back(
        fmt::format("{}: an input changed between rounds. Each pair shared one, but its "
                    "reproducing commands may not give the same bytes.",
                    workload));
  std::set<std::string> brief;
  for (const Row& row : comparison.rows)
    if (row.mode == Mode::Duet && row.series->metric == metrics::cpu &&
        isTotalPhase(row.series->phase) &&
        std::ranges::max(row.level) < stats::tuning::shortDuetSeconds)
      brief.insert(row.workload);
  if (!brief.empty())
    notes.push_back(fmt::format("{}: a case takes under {}, where a duet gains little. A larger "
                                "size gives a surer verdict.",
                                fmt::join(brief, ", "),
                                formatSeconds(stats::tuning::shortDuetSeconds)));
}

} // namespace irfarm::judge
