#include "harness/judge/assessment.h"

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

class Assessor {
public:
  Assessor(const Evidence& evidence, Track track, bool reversed)
      : workload(evidence.run().workloadOf(track)), metric(workload.metricOf(track.step)),
        total(totalPhase(track.step)), observed(evidence.observe(track)),
        standards{standardOf(evidence, track, Mode::Duet),
                  standardOf(evidence, track, Mode::Interleaved)} {
    if (reversed)
      swapSides();
    for (const Observations& each : observed)
      byName.emplace(Name(each.series->phase, each.series->metric), &each);
    if (const Observations* cpu = find(total, "cpu"); cpu && metric == "cpu") {
      const Finding duet = findingIn(*cpu, Mode::Duet);
      distorted = duet.verdict && isChange(*duet.verdict) && workload.judgeTotal && duet.logRatio &&
                  std::abs(duet.logRatio->value) > std::log1p(tuning::confirmAbove);
    }
    waitingChanged =
        metric != "wall" && metric != "device" && workload.judgeTotal && blockedTimeChanged();
  }

  Assessment assess() {
    for (const Observations& each : observed)
      if (isJudged(*each.series))
        assessment.findings.push_back(findingOf(each));
    assessment.needsInterleaved |= distorted || waitingChanged;
    assessment.undecided |= totalsUndecided() || anyLeadsOn();
    return std::move(assessment);
  }

private:
  using Name = std::pair<std::string_view, std::string_view>;

  void swapSides() {
    for (Observations& each : observed) {
      std::swap(each.floor[Base], each.floor[Head]);
      for (auto& rounds : each.rounds)
        for (auto& round : rounds)
          std::swap(round[Base], round[Head]);
    }
  }

  const Observations* find(std::string_view phase, std::string_view metric) const {
    const auto found = byName.find({phase, metric});
    return found == byName.end() ? nullptr : found->second;
  }

  Standard ordinary() const { return {workload.threshold, tuning::ordinaryLevel}; }

  Finding findingIn(const Observations& observations, Mode mode) const {
    Finding finding =
        findIn(observations, observations.in(mode), standards[static_cast<std::size_t>(mode)]);
    finding.mode = mode;
    return finding;
  }

  /// A phase is judged on one clock, and the total on the workload's metric and on memory.
  bool isJudged(const Series& series) const {
    if (series.metric == "counter" || series.metric == "device")
      return true;
    // Nothing says which of an import's metrics matters, and no more samples can be taken.
    if (isImported(workload))
      return series.metric != "blocked";
    if (series.phase != total) {
      const std::string_view preferred = metric == "wall" ? "wall" : "cpu";
      return series.metric == preferred || !find(series.phase, preferred);
    }
    // Threads that work while another waits hide the wait from blocked time.
    const bool watchesWall = waitingChanged || workload.cores > 1;
    return workload.judgeTotal && (series.metric == metric || series.metric == "memory" ||
                                   (series.metric == "wall" && watchesWall));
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
    const bool hasDuet = !observations.in(Mode::Duet).empty();
    const bool hasSolo = !observations.in(Mode::Interleaved).empty();
    assessment.needsInterleaved |= !hasDuet;
    if (!hasDuet || !hasSolo) {
      Finding finding = findingIn(observations, hasDuet ? Mode::Duet : Mode::Interleaved);
      if (!hasDuet && !hasSolo) {
        finding.note = "only interleaved pairs can judge wall time";
        if (series.phase == total)
          finding.verdict = Verdict::Inconclusive;
      }
      if (distorted && hasDuet && series.metric == "cpu" && finding.verdict)
        finding.note = "from a duet, which distorts a change this large";
      return finding;
    }
    if (series.metric != "cpu") {
      auto rounds = observations.in(Mode::Duet);
      std::ranges::copy(observations.in(Mode::Interleaved), std::back_inserter(rounds));
      return findIn(observations, rounds, standards.back());
    }
    const Finding duet = findingIn(observations, Mode::Duet);
    const Finding solo = findingIn(observations, Mode::Interleaved);
    if (distorted)
      return confirm(duet, solo);
    return isDecided(duet) || (duet.verdict && !isDecided(solo)) ? duet : solo;
  }

  /// The duet has paid for the number of series and looks, so confirming takes the ordinary level.
  Finding confirm(Finding duet, Finding solo) {
    if (!duet.verdict || !isChange(*duet.verdict) || solo.verdict != Verdict::Inconclusive)
      return solo;
    if (verdictAt(solo, ordinary()) == duet.verdict) {
      solo.verdict = duet.verdict;
      solo.note.clear();
      return solo;
    }
    if (solo.series->phase != total || !solo.logRatio)
      return solo;
    const auto [low, high] = solo.logRatio->interval(tuning::ordinaryLevel);
    const double reach = duet.logRatio->value > 0 ? high : -low;
    if (reach < std::log1p(workload.threshold))
      return solo;
    assessment.undecided = true;
    duet.note =
        fmt::format("from a duet; {} solo pairs neither confirm nor refute it", solo.samples);
    return duet;
  }

  /// Once a total time has regressed, the other clock need not be settled.
  bool totalsUndecided() const {
    bool undecided = false;
    for (const Finding& finding : assessment.findings) {
      const Series& series = *finding.series;
      if (workload.judgeTotal ? series.phase != total || series.metric == "memory"
                              : series.metric == "counter")
        continue;
      if (workload.judgeTotal && finding.verdict == Verdict::Regressed)
        return false;
      undecided |= finding.verdict == Verdict::Inconclusive;
    }
    return undecided;
  }

  /// A phase can slow a lot while the total barely moves, so one that looks changed is followed up.
  /// The level falls with their number, or some phase would always look changed.
  bool anyLeadsOn() const {
    const auto count = static_cast<double>(assessment.findings.size());
    const Standard lead{workload.threshold, std::min(tuning::ordinaryLevel, 0.25 / count)};
    return std::ranges::any_of(assessment.findings, [&](const Finding& finding) {
      return finding.verdict == Verdict::Inconclusive &&
             (finding.logRatio || finding.relativeChange) && isChange(verdictAt(finding, lead));
    });
  }

  const Workload& workload;
  std::string metric;
  std::string total;
  std::vector<Observations> observed;
  std::map<Name, const Observations*> byName;
  std::array<Standard, 2> standards; ///< For each mode.
  bool distorted = false;
  bool waitingChanged = false;
  Assessment assessment;
};

} // namespace

Assessment assess(const Evidence& evidence, Track track, bool reversed) {
  return Assessor(evidence, track, reversed).assess();
}

std::optional<Finding> findFocus(const Evidence& evidence, Track track) {
  const Workload& workload = evidence.run().workloadOf(track);
  const Mode mode = evidence.rounds(track, Mode::Duet) > 0 ? Mode::Duet : Mode::Interleaved;
  for (const Observations& each : evidence.observe(track))
    if (each.series->phase == workload.focusPhase && each.series->metric == workload.focusMetric)
      return findIn(each, each.in(mode), standardOf(evidence, track, mode));
  return std::nullopt;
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
          stats::strictLevel(evidence.seriesCount(track.head), looksOf(workload, mode).size())};
}

} // namespace irfarm::judge
