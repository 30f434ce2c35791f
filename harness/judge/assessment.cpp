#include "harness/judge/assessment.h"

#include "harness/judge/duet_check.h"
#include "harness/judge/imports.h"
#include "harness/stats/tuning.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::judge {

using namespace record;
using stats::isChange;
using stats::Verdict;
namespace tuning = stats::tuning;

namespace {

bool isDecided(const Finding& finding) {
  return finding.verdict && *finding.verdict != Verdict::Inconclusive;
}

bool showsChange(const Finding& finding) { return finding.verdict && isChange(*finding.verdict); }

class Assessor {
public:
  Assessor(const Evidence& evidence, Track track, bool reversed)
      : evidence(evidence), track(track), workload(evidence.run().workloadOf(track)),
        metric(workload.metricOf(track.step)), total(totalPhase(track.step)),
        circumstances(evidence.circumstances(track)), method(chooseMethod(circumstances).mode),
        observed(evidence.observe(track)) {
    for (const Mode mode : {Mode::Duet, Mode::Interleaved, Mode::Multicore})
      standards[static_cast<std::size_t>(mode)] = standardOf(evidence, track, mode);
    if (reversed)
      swapSides();
    for (const Observations& each : observed)
      byName.emplace(Name(each.series->phase, each.series->metric), &each);
    waitingChanged =
        metric != "wall" && metric != "device" && workload.judgeTotal && blockedTimeChanged();
  }

  Assessment assess() {
    // The total comes first, so whether solo pairs overrule it is known for its phases.
    for (const Observations& each : observed)
      if (isShown(*each.series))
        assessment.findings.push_back(findingOf(each));
    if (workload.focusPhase.empty())
      wantWhatIsUndecided();
    else
      wantFocus();
    std::ranges::copy(forChecks, std::back_inserter(assessment.wanted));
    return std::move(assessment);
  }

private:
  using Name = std::pair<std::string_view, std::string_view>;

  void swapSides() {
    for (Observations& each : observed) {
      std::swap(each.floor[Base], each.floor[Head]);
      std::swap(each.multicoreFloor[Base], each.multicoreFloor[Head]);
      for (auto& rounds : each.rounds)
        for (auto& round : rounds)
          std::swap(round[Base], round[Head]);
    }
  }

  const Observations* find(std::string_view phase, std::string_view metric) const {
    const auto found = byName.find({phase, metric});
    return found == byName.end() ? nullptr : found->second;
  }

  std::uint32_t rounds(Mode mode) const { return evidence.rounds(track, mode); }

  /// The next look in `mode`, if there is one within `most` rounds.
  void want(std::vector<Goal>& goals, Mode mode, std::uint32_t most = UINT32_MAX) const {
    const std::vector<std::uint32_t> looks = looksOf(workload, mode);
    if (const auto next = std::ranges::upper_bound(looks, rounds(mode));
        next != looks.end() && rounds(mode) < most)
      goals.push_back({mode, *next});
  }

  /// Enough for a first verdict.
  void wantLeast(Mode mode) { want(forChecks, mode, looksOf(workload, mode).front()); }

  Finding findingIn(const Observations& observations, Mode mode) const {
    Finding finding =
        findIn(observations, observations.in(mode), standards[static_cast<std::size_t>(mode)]);
    finding.mode = mode;
    finding.cores = evidence.cores(track, mode);
    if (mode == Mode::Multicore)
      finding.floor = observations.multicoreFloor;
    return finding;
  }

  /// A phase is judged on one clock, and the total on the workload's metric and on memory.
  bool isShown(const Series& series) const {
    if (series.metric == "counter" || series.metric == "device" || series.metric == skippedMetric ||
        series.metric == errorMetric || isFocus(series))
      return true;
    // Nothing says which of an import's metrics matters, and no more samples can be taken.
    if (isImported(workload))
      return series.metric != "blocked";
    if (series.phase != total)
      return series.isJudged && isClockOf(series);
    // Threads that work while another waits hide the wait from blocked time.
    const bool watchesWall = waitingChanged || workload.cores > 1 || circumstances.isParallel;
    return workload.judgeTotal && (series.metric == metric || series.metric == "memory" ||
                                   (series.metric == "wall" && watchesWall));
  }

  bool isFocus(const Series& series) const {
    return series.phase == workload.focusPhase && series.metric == workload.focusMetric;
  }

  bool isClockOf(const Series& phase) const {
    const Observations* preferred = find(phase.phase, metric == "wall" ? "wall" : "cpu");
    if (!preferred || !preferred->series->isJudged || preferred->series == &phase)
      return true;
    return phase.metric == "wall" && !workload.judgeTotal &&
           leavesItsThread(*preferred, *find(phase.phase, "wall"));
  }

  /// Whether a benchmark waits, or works on several threads, so that its CPU time tells only part.
  static bool leavesItsThread(const Observations& cpu, const Observations& wall) {
    for (const Mode mode : {Mode::Interleaved, Mode::Multicore})
      for (const Side side : {Base, Head}) {
        std::vector<double> shares;
        for (std::size_t at = 0; at < std::min(cpu.in(mode).size(), wall.in(mode).size()); ++at)
          if (const double share = wall.in(mode)[at][side] / cpu.in(mode)[at][side];
              !std::isnan(share))
            shares.push_back(std::abs(share - 1));
        // Another process may have had the core during some, so it must show in most.
        std::ranges::sort(shares);
        if (!shares.empty() && shares[(shares.size() - 1) / 3] > tuning::waitingShare)
          return true;
      }
    return false;
  }

  /// Whether time spent neither running nor waiting for a core moved by more than the threshold.
  bool blockedTimeChanged() const {
    const Observations* blocked = find(total, "blocked");
    const Observations* cpu = find(total, "cpu");
    if (!blocked || !cpu)
      return false;
    // Alone on its core, blocked time is cleaner, so that overrules a duet.
    const Mode mode = blocked->in(Mode::Interleaved).size() >= std::max(workload.minSamples, 2U) ||
                              blocked->in(Mode::Duet).empty()
                          ? Mode::Interleaved
                          : Mode::Duet;
    std::vector<double> changes;
    for (const auto& [base, head] : blocked->in(mode))
      if (!std::isnan(head - base))
        changes.push_back(head - base);
    const double wall = std::ranges::min(findingIn(*cpu, mode).level) +
                        std::ranges::min(findingIn(*blocked, mode).level);
    const double bound = std::max(workload.threshold * wall, tuning::smallestWaitSeconds);
    const stats::Estimate change = stats::trimmedMean(changes);
    const auto [low, high] = change.interval(tuning::ordinaryLevel);
    return std::abs(change.value) > bound && std::max(low, -high) > tuning::biasMargin * bound;
  }

  Finding findingOf(const Observations& observations) {
    const Series& series = *observations.series;
    if (method == Mode::Multicore)
      return findingIn(observations, rounds(method) > 0 ? method : Mode::Interleaved);
    // Threads and processes each take memory, so it may grow with the cores.
    if (series.metric == "memory" &&
        rounds(Mode::Multicore) >= looksOf(workload, Mode::Multicore).front())
      return findingIn(observations, Mode::Multicore);
    if (series.metric == "wall")
      return wallFinding(observations);
    // Duets that ran before it was known that they must not are left out.
    const bool hasDuet =
        rounds(Mode::Duet) > 0 && (method == Mode::Duet || rounds(Mode::Interleaved) == 0);
    if (!hasDuet || observations.in(Mode::Interleaved).empty())
      return findingIn(observations, hasDuet ? Mode::Duet : Mode::Interleaved);
    const Finding duet = findingIn(observations, Mode::Duet);
    const Finding solo = findingIn(observations, Mode::Interleaved);
    if (series.metric == "cpu" && duet.logRatio && solo.logRatio && duet.verdict)
      return checked(observations, duet, solo);
    return solo.samples > duet.samples || soloDecides ? solo : duet;
  }

  Finding wallFinding(const Observations& observations) {
    const bool isWhole = observations.series->phase == total || !workload.judgeTotal;
    const Mode mode = circumstances.isParallel && isWhole ? Mode::Multicore : Mode::Interleaved;
    if (workload.pairing != Pairing::Duet)
      wantLeast(mode);
    Finding finding = findingIn(observations, mode);
    if (finding.samples == 0) {
      finding.note = "only interleaved pairs can judge wall time";
      if (isWhole)
        finding.verdict = workload.judgeTotal ? Verdict::Inconclusive : Verdict::Missing;
    }
    return finding;
  }

  /// The duet's finding if the solo pairs bear it out, and else theirs.
  Finding checked(const Observations& observations, Finding duet, Finding solo) {
    const Series& series = *observations.series;
    const bool isTotal = series.phase == total;
    const bool leads =
        workload.focusPhase.empty() ? isTotal || !workload.judgeTotal : isFocus(series);
    if (soloDecides)
      return confirmed(duet, solo);
    const DuetCheck check =
        checkDuet(observations, duet, solo, workload.threshold,
                  tuning::ordinaryLevel / (isTotal ? 1 : seriesCount()), evidence.fitsCache(track));
    const bool disagrees = check.result == DuetCheck::Result::Disagrees;
    if (check.result == DuetCheck::Result::Unsure && leads)
      wantCheck();
    // The longer side of a duet ends alone in the cache, which flatters its late phases.
    const bool isLarge = isTotal && workload.focusPhase.empty() && showsChange(duet) &&
                         std::abs(duet.logRatio->value) > std::log1p(tuning::confirmAbove);
    if (disagrees || isLarge) {
      soloDecides = isTotal;
      wantLeast(Mode::Interleaved);
      if (disagrees && leads && !check.isPrecise)
        want(forChecks, Mode::Interleaved);
      solo = confirmed(duet, solo);
      if (disagrees && solo.note.empty())
        solo.note = fmt::format("from solo pairs; sharing a cache, a duet gave {:+.1f}%",
                                100 * std::expm1(duet.logRatio->value));
      return disagrees || solo.verdict != Verdict::Inconclusive ? solo : unrefuted(duet, solo);
    }
    if (!isDecided(duet) && isDecided(solo) && solo.samples >= workload.minSamples)
      return solo;
    if (duet.verdict == Verdict::Unchanged && leads && !check.allowsUnchanged) {
      solo.verdict = Verdict::Inconclusive;
      solo.note = "a duet shows no change, but solo pairs cannot rule one out";
      return solo;
    }
    return duet;
  }

  double seriesCount() const { return static_cast<double>(observed.size()); }

  /// Two more pairs often do, so there are more looks here than a verdict takes.
  void wantCheck() {
    const std::uint32_t solo = rounds(Mode::Interleaved);
    const std::uint32_t most =
        std::min(tuning::maxExtraPairs, looksOf(workload, Mode::Interleaved).back());
    if (solo < most)
      forChecks.push_back({Mode::Interleaved, std::min(most, solo + std::max(solo / 8 * 2, 2U))});
  }

  /// The duet has paid for the number of series and looks, so confirming takes the ordinary level.
  Finding confirmed(const Finding& duet, Finding solo) const {
    if (showsChange(duet) && solo.verdict == Verdict::Inconclusive &&
        verdictAt(solo, {workload.threshold, tuning::ordinaryLevel}) == duet.verdict) {
      solo.verdict = duet.verdict;
      solo.note.clear();
    }
    return solo;
  }

  /// A large change in a duet stands until solo pairs rule out the threshold.
  Finding unrefuted(Finding duet, const Finding& solo) {
    const auto [low, high] = solo.logRatio->interval(tuning::ordinaryLevel);
    if ((duet.logRatio->value > 0 ? high : -low) < std::log1p(workload.threshold))
      return solo;
    want(forChecks, Mode::Interleaved);
    duet.note =
        fmt::format("from a duet; {} solo pairs neither confirm nor refute it", solo.samples);
    return duet;
  }

  void wantMoreOf(const Finding& finding) {
    // It is the check that is undecided then, and that has asked already.
    if (finding.mode == Mode::Interleaved && method == Mode::Duet && !soloDecides &&
        finding.series->metric == "cpu" && workload.judgeTotal && !forChecks.empty())
      return;
    if (workload.pairing != Pairing::Duet || finding.mode == Mode::Duet)
      want(assessment.wanted, *finding.mode,
           finding.mode == Mode::Multicore && method != Mode::Multicore && workload.maxSamples == 0
               ? tuning::maxExtraPairs
               : UINT32_MAX);
  }

  void wantWhatIsUndecided() {
    const auto isMain = [&](const Finding& finding) {
      const Series& series = *finding.series;
      return workload.judgeTotal ? series.phase == total && series.metric != "memory"
                                 : series.metric != "counter";
    };
    // Once a total time has regressed, the other clock need not be settled.
    const bool isSettled =
        workload.judgeTotal && std::ranges::any_of(assessment.findings, [&](const Finding& each) {
          return isMain(each) && each.verdict == Verdict::Regressed;
        });
    // A phase can slow a lot while the total barely moves, so one that looks changed is followed
    // up. The level falls with their number, or some phase would always look changed.
    const auto count = static_cast<double>(assessment.findings.size());
    const Standard lead{workload.threshold, std::min(tuning::ordinaryLevel, 0.25 / count)};
    for (const Finding& finding : assessment.findings)
      if (finding.verdict == Verdict::Inconclusive &&
          ((isMain(finding) && !isSettled) ||
           ((finding.logRatio || finding.relativeChange) && isChange(verdictAt(finding, lead)))))
        wantMoreOf(finding);
  }

  /// A probe is done once its one series is on either side of the threshold, or is not reported.
  void wantFocus() {
    for (const Finding& finding : assessment.findings)
      if (isFocus(*finding.series) && finding.verdict == Verdict::Inconclusive &&
          (finding.logRatio || finding.relativeChange) &&
          !isChange(verdictAt(finding, {workload.threshold, tuning::probeLevel})))
        wantMoreOf(finding);
  }

  const Evidence& evidence;
  Track track;
  const Workload& workload;
  std::string metric;
  std::string total;
  Circumstances circumstances;
  Mode method;
  std::vector<Observations> observed;
  std::map<Name, const Observations*> byName;
  std::array<Standard, modeCount> standards;
  bool waitingChanged = false;
  bool soloDecides = false; ///< For the total, and so for its phases.
  std::vector<Goal> forChecks;
  Assessment assessment;
};

/// Of the machine with the most threads.
double smallestMemoryChange(const Evidence& evidence, Track track, Mode mode) {
  std::uint32_t threads = 0;
  for (const Machine& machine : evidence.run().machines)
    threads = std::max(threads, machine.threads);
  const std::uint32_t cores =
      mode == Mode::Multicore ? tuning::severalCores : evidence.run().workloadOf(track).cores;
  return std::max(tuning::smallestMemoryChangeBytes,
                  tuning::uncountedBytesPerThread * threads * cores);
}

} // namespace

Assessment assess(const Evidence& evidence, Track track, bool reversed) {
  return Assessor(evidence, track, reversed).assess();
}

std::vector<std::uint32_t> looksOf(const Workload& workload, Mode mode) {
  const std::uint32_t usual =
      mode == Mode::Duet ? tuning::maxDuetPairs : tuning::maxInterleavedPairs;
  // Simulated counts are slow and all but exact: the second pair only checks that they repeat.
  return stats::looks(workload.cachegrind ? std::min(workload.minSamples, 2U) : workload.minSamples,
                      workload.maxSamples > 0 ? workload.maxSamples : usual);
}

Standard standardOf(const Evidence& evidence, Track track, Mode mode) {
  const Workload& workload = evidence.run().workloadOf(track);
  return {workload.threshold,
          stats::strictLevel(evidence.seriesCount(track.head), looksOf(workload, mode).size()),
          smallestMemoryChange(evidence, track, mode)};
}

Flakiness flakinessOf(const Evidence& evidence, Track track, bool reversed) {
  Attempts attempts = evidence.attempts(track);
  if (track.head == 0 || attempts.failed[Base] + attempts.failed[Head] == 0)
    return Flakiness::Alike;
  if (reversed) {
    std::ranges::reverse(attempts.made);
    std::ranges::reverse(attempts.failed);
  }
  return judgeFlakes(attempts, standardOf(evidence, track, Mode::Interleaved).level,
                     looksOf(evidence.run().workloadOf(track), Mode::Interleaved).back() *
                         evidence.run().cases[track.caseIndex].shards);
}

} // namespace irfarm::judge
