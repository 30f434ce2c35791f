#include "harness/judge/assessment.h"

#include "harness/base/stats/tuning.h"
#include "harness/judge/duet_check.h"
#include "harness/judge/imports.h"
#include "harness/judge/spikes.h"
#include "harness/judge/usual_noise.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::judge {

using namespace model;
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
    // On a busy machine either kind of pair may be too noisy to show it.
    waitingChanged = metric != metrics::wall && metric != metrics::device && workload.judgeTotal &&
                     (blockedTimeChanged(Mode::Interleaved) || blockedTimeChanged(Mode::Duet));
  }

  Assessment assess() {
    // Where both sides do not fit in memory, a project's files get solo pairs in full.
    const bool isBrief =
        evidence.isBrief(track) &&
        (rounds(Mode::Duet) > 0 || rounds(Mode::Interleaved) < workload.minSamples);
    // The total is judged first. If solo pairs overrule its duet, they do so for its phases too.
    for (const Observations& each : observed)
      if (isShown(*each.series))
        assessment.findings.push_back(isBrief ? briefFinding(each) : findingOf(each));
    if (isBrief)
      return std::move(assessment);
    if (workload.focusPhase.empty())
      wantWhatIsUndecided();
    else
      wantFocus();
    for (Finding& finding : assessment.findings)
      if (finding.series->unit == "s" && finding.series->phase == total &&
          finding.series->metric == metric)
        checkSpikes(finding);
    std::ranges::copy(forChecks, std::back_inserter(assessment.wanted));
    return std::move(assessment);
  }

private:
  using Name = std::pair<std::string_view, Metric>;

  void swapSides() {
    for (Observations& each : observed) {
      std::swap(each.floor[Base], each.floor[Head]);
      std::swap(each.multicoreFloor[Base], each.multicoreFloor[Head]);
      for (auto& rounds : each.rounds)
        for (auto& round : rounds)
          std::swap(round[Base], round[Head]);
    }
  }

  const Observations* find(std::string_view phase, Metric metric) const {
    const auto found = byName.find({phase, metric});
    return found == byName.end() ? nullptr : found->second;
  }

  std::uint32_t rounds(Mode mode) const { return evidence.rounds(track, mode); }

  /// Asks for the next look in `mode`. False if there is none within `most` rounds.
  bool want(std::vector<Goal>& goals, Mode mode, std::uint32_t most = UINT32_MAX) const {
    const std::vector<std::uint32_t> looks = looksOf(workload, mode);
    const auto next = std::ranges::upper_bound(looks, rounds(mode));
    if (next == looks.end() || rounds(mode) >= most)
      return false;
    goals.push_back({mode, *next});
    return true;
  }

  /// Asks for the fewest pairs in `mode` that can give a verdict.
  void wantLeast(Mode mode) { want(forChecks, mode, looksOf(workload, mode).front()); }

  Standard standardFor(const Series& series, Mode mode) const {
    Standard standard = standards[static_cast<std::size_t>(mode)];
    standard.threshold = workload.thresholdOf(series.metric);
    return standard;
  }

  Finding findingIn(const Observations& observations, Mode mode) const {
    Finding finding =
        findIn(observations, observations.in(mode), standardFor(*observations.series, mode));
    finding.mode = mode;
    finding.cores = evidence.cores(track, mode);
    if (mode == Mode::Multicore)
      finding.floor = observations.multicoreFloor;
    if (mode == Mode::Duet && finding.logRatio && !finding.exact &&
        hasUsualNoise(workload, track.step, *observations.series)) {
      const Standard standard = standardFor(*observations.series, mode);
      finding.logRatio = withUsualNoise(evidence.run().cases[track.caseIndex], observations,
                                        finding, standard.level);
      finding.note.clear();
      decide(finding, standard);
    }
    return finding;
  }

  /// A phase is judged on one clock, and the total on the workload's metric and on memory.
  bool isShown(const Series& series) const {
    if (series.metric == metrics::counter || series.metric == metrics::device ||
        series.metric == metrics::skipped || series.metric == metrics::error || isFocus(series))
      return true;
    // An imported file does not say which metric matters, so all are judged.
    if (isImported(workload))
      return series.metric != metrics::blocked;
    if (series.phase != total)
      return series.isJudged && isClockOf(series);
    // Threads that work while another waits hide the wait from blocked time.
    const bool watchesWall = waitingChanged || workload.cores > 1 || circumstances.isParallel;
    return workload.judgeTotal && (series.metric == metric || series.metric == metrics::memory ||
                                   (series.metric == metrics::wall && watchesWall));
  }

  bool isFocus(const Series& series) const {
    return series.phase == workload.focusPhase && series.metric == workload.focusMetric;
  }

  bool isClockOf(const Series& phase) const {
    const Observations* preferred =
        find(phase.phase, metric == metrics::wall ? metrics::wall : metrics::cpu);
    if (!preferred || !preferred->series->isJudged || preferred->series == &phase)
      return true;
    return phase.metric == metrics::wall && !workload.judgeTotal &&
           leavesItsThread(*preferred, *find(phase.phase, metrics::wall));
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
  bool blockedTimeChanged(Mode mode) const {
    const Observations* blocked = find(total, metrics::blocked);
    const Observations* cpu = find(total, metrics::cpu);
    if (!blocked || !cpu || blocked->in(mode).empty())
      return false;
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
    if (series.metric->isPeak &&
        rounds(Mode::Multicore) >= looksOf(workload, Mode::Multicore).front())
      return findingIn(observations, Mode::Multicore);
    if (series.metric->inDuet == InDuet::Invalid)
      return wallFinding(observations);
    // Duets that ran before it was known that they must not are left out.
    const bool hasDuet =
        rounds(Mode::Duet) > 0 && (method == Mode::Duet || rounds(Mode::Interleaved) == 0);
    if (!hasDuet || observations.in(Mode::Interleaved).empty())
      return findingIn(observations, hasDuet ? Mode::Duet : Mode::Interleaved);
    const Finding duet = findingIn(observations, Mode::Duet);
    const Finding solo = findingIn(observations, Mode::Interleaved);
    if (series.metric->inDuet == InDuet::Checked && duet.logRatio && solo.logRatio && duet.verdict)
      return checked(observations, duet, solo);
    return solo.samples > duet.samples || soloDecides ? solo : duet;
  }

  /// Only an exact count has a verdict from so few pairs. totals.h judges the rest together.
  Finding briefFinding(const Observations& observations) const {
    const bool needsSolo =
        observations.series->metric->inDuet == InDuet::Invalid || rounds(Mode::Duet) == 0;
    Finding finding =
        needsSolo ? fromShares(observations).value_or(findingIn(observations, Mode::Interleaved))
                  : findingIn(observations, Mode::Duet);
    if (const Finding solo = findingIn(observations, Mode::Interleaved);
        !needsSolo && observations.series->metric->inDuet == InDuet::Checked)
      finding.soloLogRatio = solo.logRatio;
    finding.isCovered = !finding.exact;
    if (finding.verdict && finding.isCovered) {
      finding.verdict = Verdict::Inconclusive;
      finding.note.clear();
    }
    return finding;
  }

  /// A phase's wall time follows the machine's speed, but its share of the whole does not. So its
  /// change is that of its share in the solo pairs, times that of the total in the duets.
  std::optional<Finding> fromShares(const Observations& phase) const {
    const Observations* whole = find(total, metrics::wall);
    const Observations* cpu = find(total, metrics::cpu);
    if (!whole || !cpu || whole == &phase || !workload.judgeTotal || method != Mode::Duet ||
        soloDecides || waitingChanged || circumstances.isParallel)
      return std::nullopt;
    Finding finding = findingIn(phase, Mode::Interleaved);
    const std::optional<stats::Estimate> totalChange = findingIn(*cpu, Mode::Duet).logRatio;
    std::vector<double> shareChanges;
    const auto &own = phase.in(Mode::Interleaved), &all = whole->in(Mode::Interleaved);
    for (std::size_t round = 0; round < std::min(own.size(), all.size()); ++round) {
      const auto shareOf = [&](Side side) {
        return std::max(own[round][side], phase.series->resolution()) / all[round][side];
      };
      if (const double change = std::log(shareOf(Head) / shareOf(Base)); !std::isnan(change))
        shareChanges.push_back(change);
    }
    if (!totalChange || !finding.logRatio || shareChanges.empty() || phase.series->tickSeconds > 0)
      return std::nullopt;
    finding.logRatio = stats::weightedSum(
        std::array<stats::Term, 2>{{{1, stats::trimmedMean(shareChanges)}, {1, *totalChange}}});
    finding.note.clear();
    decide(finding, standardFor(*phase.series, Mode::Interleaved));
    return finding;
  }

  Finding wallFinding(const Observations& observations) {
    const bool isWhole = observations.series->phase == total || !workload.judgeTotal;
    const Mode mode = circumstances.isParallel && isWhole ? Mode::Multicore : Mode::Interleaved;
    if (workload.pairing != Pairing::Duet)
      wantLeast(mode);
    Finding finding = fromShares(observations).value_or(findingIn(observations, mode));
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
    // The slower side of a duet finishes alone and has the whole cache then, so a large change
    // reads too small.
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

  /// Asks for a few more solo pairs to check the duet. Two often settle it, so the steps are small.
  void wantCheck() {
    const std::uint32_t solo = rounds(Mode::Interleaved);
    const std::uint32_t most =
        std::min(tuning::maxExtraPairs, looksOf(workload, Mode::Interleaved).back());
    if (solo < most)
      forChecks.push_back({Mode::Interleaved, std::min(most, solo + std::max(solo / 8 * 2, 2U))});
  }

  /// The solo finding, with the duet's verdict if it agrees at the ordinary level. The duet's
  /// strict level has already allowed for the number of series and looks.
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
    // Here the check of the duet is what is undecided, and `wantCheck` has asked for its pairs.
    if (finding.mode == Mode::Interleaved && method == Mode::Duet && !soloDecides &&
        finding.series->metric->inDuet == InDuet::Checked && workload.judgeTotal &&
        !forChecks.empty())
      return;
    if (workload.pairing == Pairing::Duet && finding.mode != Mode::Duet)
      return;
    const bool isExtra =
        finding.mode == Mode::Multicore && method != Mode::Multicore && workload.maxSamples == 0;
    if (want(assessment.wanted, *finding.mode, isExtra ? tuning::maxExtraPairs : UINT32_MAX))
      assessment.wanted.back().rounds = roundsToDecide(finding, assessment.wanted.back().rounds);
  }

  /// The fewest rounds that would decide it if they were like those so far, or else `most`.
  std::uint32_t roundsToDecide(Finding finding, std::uint32_t most) const {
    const Mode mode = *finding.mode;
    if (!finding.logRatio || finding.samples != rounds(mode) ||
        finding.samples < looksOf(workload, mode).front())
      return most;
    const stats::Estimate now = *finding.logRatio;
    // Solo pairs come in twos, one in each order.
    const std::uint32_t stride = mode == Mode::Duet ? 1 : 2;
    for (std::uint32_t count = finding.samples + stride; count < most; count += stride) {
      finding.logRatio = stats::withMoreValues(now, finding.samples, count);
      if (verdictAt(finding, standardFor(*finding.series, mode)) != Verdict::Inconclusive)
        return count;
    }
    return most;
  }

  void wantWhatIsUndecided() {
    const auto isMain = [&](const Finding& finding) {
      const Series& series = *finding.series;
      return workload.judgeTotal ? series.phase == total && series.metric != metrics::memory
                                 : series.metric != metrics::counter;
    };
    // If CPU or wall time has regressed, more samples for the other one change nothing.
    const bool isSettled =
        workload.judgeTotal && std::ranges::any_of(assessment.findings, [&](const Finding& each) {
          return isMain(each) && each.verdict == Verdict::Regressed;
        });
    // A phase can slow a lot while the total barely moves, so one that looks changed is followed
    // up. The level falls with their number, or some phase would always look changed.
    const auto count = static_cast<double>(assessment.findings.size());
    const double lead = std::min(tuning::ordinaryLevel, 0.25 / count);
    for (const Finding& finding : assessment.findings)
      if (finding.verdict == Verdict::Inconclusive &&
          ((isMain(finding) && !isSettled) ||
           ((finding.logRatio || finding.relativeChange) &&
            isChange(verdictAt(finding, {workload.thresholdOf(finding.series->metric), lead})))))
        wantMoreOf(finding);
  }

  /// A case whose usual execution is no slower is still no pass if HEAD has more spikes.
  void checkSpikes(Finding& finding) {
    if (finding.verdict != Verdict::Unchanged && finding.verdict != Verdict::Inconclusive)
      return;
    const Spikes spikes = spikesIn(*find(total, metric));
    if (spikes.addedCost <= workload.threshold)
      return;
    const std::uint32_t mostSolo =
        std::min(tuning::maxExtraPairs, looksOf(workload, Mode::Interleaved).back());
    const std::uint32_t most =
        looksOf(workload, method).back() + (method == Mode::Duet ? mostSolo : 0);
    const auto cases = static_cast<double>(evidence.run().cases.size());
    const Flakiness excess =
        judgeFlakes(spikes.counts, std::min(tuning::probeLevel, tuning::unsureRate / cases), most);
    if (excess == Flakiness::Alike)
      return;
    if (excess != Flakiness::Sure && !want(forChecks, method) && workload.pairing != Pairing::Duet)
      want(forChecks, Mode::Interleaved, mostSolo);
    if (excess == Flakiness::Possible)
      return;
    finding.verdict = Verdict::Inconclusive;
    finding.looksWorse = excess == Flakiness::Sure;
    finding.note = fmt::format(
        "{}{} of {} executions took far longer than the other side, against {}, which adds "
        "{:.0f}% on average",
        finding.looksWorse ? "probably regressed, so this is no pass; " : "",
        spikes.counts.failed[Head], spikes.counts.made[Head], spikes.counts.failed[Base],
        100 * spikes.addedCost);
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
  Metric metric;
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

/// The least change in peak memory that the kernel's counting could not have made up.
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
  return stats::looks(workload.isSimulated ? std::min(workload.minSamples, 2U)
                                           : workload.minSamples,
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
