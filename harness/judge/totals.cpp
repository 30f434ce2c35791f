#include "harness/judge/totals.h"

#include "harness/base/stats/change_points.h"
#include "harness/base/support/text.h"
#include "harness/judge/threshold.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::judge {
namespace {

using namespace model;
using stats::Estimate;
using stats::Verdict;
namespace tuning = stats::tuning;

/// The degrees of freedom that a covered row borrows from the rest of its project.
constexpr std::uint32_t pooledFreedom = 6;
/// A project's sum is looked at after each of so many rounds at most.
constexpr double sumLooks = 6;
constexpr std::uint32_t mostCheckingSolos = 8;

using Rows = std::vector<Row*>;

/// A total that a workload is judged on, as against memory, phases and counters.
bool isMain(const Series& series) { return isTotalPhase(series.phase) && series.metric->isChoice; }

bool isBrief(const Row* row) { return row->isCovered; }

/// The rows that have a ratio, by workload and series, in their order.
std::vector<Rows> summandsOf(Comparison& comparison, bool byWorkload) {
  std::vector<Rows> groups;
  std::map<std::tuple<std::string, std::string, Metric>, std::size_t> places;
  for (std::vector<Row>* rows : {&comparison.rows, &comparison.unjudged})
    for (Row& row : *rows) {
      const Series& series = *row.series;
      if (!row.logRatio || !series.isJudged || isBroken(row) || series.metric == metrics::counter ||
          series.metric == metrics::blocked || (byWorkload ? row.file.empty() : !isMain(series)))
        continue;
      const auto [place, isNew] = places.try_emplace(
          {byWorkload ? row.workload : "", series.phase, series.metric}, groups.size());
      (isNew ? groups.emplace_back() : groups[place->second]).push_back(&row);
    }
  // Outside a project, each phase and each peak of memory has a verdict of its own.
  std::erase_if(groups, [](const Rows& rows) {
    return rows.size() < 2 || (!isMain(*rows[0]->series) && std::ranges::none_of(rows, isBrief));
  });
  return groups;
}

double middleOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// How far each is from the middle one.
std::vector<double> centred(std::vector<double> values) {
  const double middle = values.empty() ? 0 : middleOf(values);
  for (double& value : values)
    value -= middle;
  return values;
}

std::vector<double> deviationsOf(const Rows& rows) {
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), [](const Row* row) { return row->logRatio->value; });
  return centred(std::move(values));
}

/// The usual standard deviation of one pair in `mode`. It comes from the files' own pairs if they
/// have several, and else from the spread between files, which overstates it.
double usualNoise(const Rows& rows, std::optional<Mode> mode) {
  std::vector<double> spreads;
  std::vector<double> values;
  std::vector<double> solos;
  for (const Row* row : rows) {
    if (row->soloLogRatio || row->mode != Mode::Duet)
      solos.push_back(row->soloLogRatio.value_or(*row->logRatio).value);
    if (row->mode != mode)
      continue;
    values.push_back(row->logRatio->value);
    if (std::isfinite(row->logRatio->error))
      spreads.push_back(row->logRatio->error * std::sqrt(row->samples));
  }
  for (const std::vector<double>& each : {spreads, centred(values), centred(solos)})
    if (each.size() >= pooledFreedom)
      return stats::robustSpread(each);
  return absent;
}

/// Two pairs can agree by chance, so no covered row is taken to be less noisy than is usual.
void poolNoise(const Rows& rows) {
  const std::array usual{usualNoise(rows, Mode::Duet), usualNoise(rows, Mode::Interleaved)};
  for (Row* row : rows) {
    const double error = usual[row->mode != Mode::Duet] / std::sqrt(row->samples);
    if (Estimate& own = *row->logRatio;
        row->isCovered && own.freedom < pooledFreedom && !std::isnan(error))
      own = {own.value, std::max(std::isfinite(own.error) ? own.error : 0, error),
             own.freedom + pooledFreedom};
  }
}

enum class Check { Agrees, Unsure, Disagrees };

/// The covered duets against their solo pairs, all files taken together.
Check checkDuets(const Rows& rows, double change, Estimate& gap) {
  std::vector<double> gaps;
  for (const Row* row : rows)
    if (row->isCovered && row->soloLogRatio)
      gaps.push_back(row->soloLogRatio->value - row->logRatio->value);
  if (gaps.empty())
    return Check::Agrees;
  gap = stats::trimmedMean(gaps);
  const double tolerance =
      std::max({tuning::duetTolerance, tuning::duetToleranceShare * std::abs(change),
                std::log1p(rows[0]->threshold) / 2});
  const double hidden = std::max(std::log1p(tuning::largestHiddenChange), 2 * tolerance);
  if (const auto [low, high] = gap.interval(tuning::probeLevel);
      std::abs(gap.value) > tolerance && (low > 0 || high < 0))
    return Check::Disagrees;
  const auto [low, high] = gap.interval(tuning::ordinaryLevel);
  return low > -hidden && high < hidden ? Check::Agrees : Check::Unsure;
}

struct Sum {
  Row row;
  Check check = Check::Agrees;
  bool waitsForCheck = false; ///< Its duets show no change, and solo pairs cannot yet rule one out.
  std::vector<double> weights; ///< Each row's share of HEAD's sum.
};

Sum sumOf(const Rows& rows, const std::string& workload, Basis basis, std::size_t sums) {
  const Row& first = *rows.front();
  Sum sum{{{.series = first.series,
            .level = {0, 0},
            .samples = first.samples,
            .mode = first.mode,
            .smallestBytes = 0,
            .exact = true},
           {workload, 0, CaseKey::allFiles}}};
  Row& total = sum.row;
  total.step = first.step;
  for (const Row* row : rows) {
    const double base =
        std::max(row->level[Base], row->series->unit == "s" ? tuning::timerResolutionSeconds : 0);
    total.level[Base] += base;
    total.level[Head] += sum.weights.emplace_back(base * std::exp(row->logRatio->value));
    total.samples = std::min(total.samples, row->samples);
    total.threshold = std::max(
        total.threshold, row->threshold * (isMain(*first.series) ? tuning::sumThresholdShare : 1));
    total.smallestBytes += row->smallestBytes;
    total.exact &= row->exact;
    total.mode = row->mode == total.mode ? total.mode : std::nullopt;
  }
  std::vector<stats::Term> terms;
  double sharedError = 0;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    terms.push_back({sum.weights[index] /= total.level[Head], *rows[index]->logRatio});
    sharedError += terms.back().weight * terms.back().estimate.error;
  }
  // Two copies of one build differ a little in every case alike. A project's are copied anew as it
  // goes.
  const bool isProject = std::ranges::any_of(rows, isBrief);
  if (!isProject && !total.exact)
    terms.push_back({1, stats::known(0, tuning::linkBias / 2)});
  // Through a chain, all cases share each link's errors, which therefore do not average out.
  total.logRatio =
      basis == Basis::Paired ? stats::weightedSum(terms) : stats::known(0, sharedError);
  total.logRatio->value = std::log(total.level[Head] / total.level[Base]);

  Estimate gap;
  sum.check = isMain(*first.series) ? checkDuets(rows, total.logRatio->value, gap) : Check::Agrees;
  if (sum.check == Check::Disagrees)
    total.logRatio =
        stats::weightedSum(std::array<stats::Term, 2>{{{1, *total.logRatio}, {1, gap}}});
  decide(total, {total.threshold, tuning::falseAlarmRate / (sumLooks * static_cast<double>(sums)),
                 total.smallestBytes});
  sum.waitsForCheck = sum.check == Check::Unsure && total.verdict == Verdict::Unchanged;
  if (sum.waitsForCheck)
    total.verdict = Verdict::Inconclusive;
  if (sum.check == Check::Disagrees)
    total.note = "from solo pairs, which contradict its duets";
  else if (sum.waitsForCheck)
    total.note = "its duets show no change, but solo pairs cannot rule one out";
  // A project has no other verdict on its time. Any other sum only adds to its cases' own.
  total.isCovered = !isProject || !isMain(*first.series) || workload.empty();
  return sum;
}

/// Calls `visit` with each sum and its rows.
template <class Visit>
void forEachSum(Comparison& comparison, Visit visit) {
  const std::vector<Rows> byWorkload = summandsOf(comparison, true);
  const std::vector<Rows> bySuite = summandsOf(comparison, false);
  // The few main totals share one allowance for false alarms, and the many others another.
  const auto mains = static_cast<std::size_t>(
      std::ranges::count_if(byWorkload, [](const Rows& rows) { return isMain(*rows[0]->series); }));
  std::ranges::for_each(byWorkload, poolNoise);
  for (const Rows& rows : bySuite)
    visit(sumOf(rows, "", comparison.basis, std::max(mains, bySuite.size())), rows);
  for (const Rows& rows : byWorkload)
    visit(sumOf(rows, rows[0]->workload, comparison.basis,
                isMain(*rows[0]->series) ? std::max(mains, bySuite.size()) : byWorkload.size()),
          rows);
}

/// A row's log ratio with its sign taken off, so that gains and losses are followed alike. A run
/// may be read either way round.
Estimate sizeOf(const Row& row) {
  return {std::abs(row.logRatio->value), row.logRatio->error, row.logRatio->freedom};
}
double signOf(const Row& row) { return row.logRatio->value < 0 ? -1 : 1; }

/// The covered rows that look changed by more than their threshold, where the sum does not already
/// account for that.
Rows suspectsIn(const Rows& rows, const Row& sum) {
  const std::vector<double> deviations = deviationsOf(rows);
  const double spread = stats::robustSpread(deviations);
  Rows suspects;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    Row* row = rows[index];
    const double least = std::log1p(thresholdFor(*row, row->threshold));
    const double deviation = signOf(*row) * deviations[index];
    if (!row->isCovered || !row->verdict || sizeOf(*row).value <= least || deviation <= least / 2)
      continue;
    const bool isInSum = sum.verdict == (signOf(*row) > 0 ? Verdict::Regressed : Verdict::Improved);
    if (deviation > tuning::suspectDeviations * spread ||
        (!isInSum && sizeOf(*row).interval(tuning::ordinaryLevel).low > least))
      suspects.push_back(row);
  }
  return suspects;
}

/// Whether a row's own pairs bear out that it moved further than the sum.
bool isBeyond(const Row& row, const Row& sum) {
  return sizeOf(row).interval(tuning::probeLevel).low >
         std::clamp(signOf(row) * sum.logRatio->value, 0.0, std::log1p(row.threshold));
}

/// The covered rows whose solo pairs are far from their duets, as when only that file is
/// large enough to miss the cache.
Rows hiddenByDuets(Rows rows) {
  std::erase_if(rows, [](const Row* row) { return !row->isCovered || !row->soloLogRatio; });
  std::vector<double> gaps(rows.size());
  std::ranges::transform(rows, gaps.begin(), [](const Row* row) {
    return row->soloLogRatio->value - row->logRatio->value;
  });
  gaps = centred(std::move(gaps));
  Rows hidden;
  const double least =
      rows.empty() ? 0
                   : std::max(std::log1p(std::max(tuning::confirmAbove, rows[0]->threshold)),
                              3 * stats::robustSpread(gaps));
  for (std::size_t index = 0; index < rows.size(); ++index)
    if (std::abs(gaps[index]) > least)
      hidden.push_back(rows[index]);
  return hidden;
}

/// Gathers the next pairs for one subject's projects.
class SumSampler {
public:
  SumSampler(const Evidence& evidence, std::uint32_t head, std::map<Track, Goal>& goals)
      : evidence(evidence), head(head), goals(goals) {
    const Run& run = evidence.run();
    for (const Case& item : run.cases)
      cases.emplace(run.keyOf(item), &item - run.cases.data());
  }

  /// Most suspects are one disturbed pair, which the next one or two outweigh.
  void followSuspects(const Sum& sum, const Rows& rows) {
    for (const Row* row : suspectsIn(rows, sum.row))
      // Phases are many, so one must at least double for its file to be worth it.
      if ((isTotalPhase(row->series->phase) || sizeOf(*row).value > std::log(2)) &&
          !wantOneMore(*row, *row->mode, briefPairs(*row)) && isBeyond(*row, sum.row))
        wantInFull(*row);
    if (!isMain(*sum.row.series))
      return;
    // One disturbed pair of a large file could move the sum either way.
    const std::vector<double> deviations = deviationsOf(rows);
    for (std::size_t index = 0; index < rows.size(); ++index)
      if (const double pull = sum.weights[index] * std::abs(deviations[index]);
          pull > sum.row.threshold / 8)
        wantOneMore(*rows[index], Mode::Duet,
                    pull > sum.row.threshold / 2 ? briefPairs(*rows[index]) : 2);
    for (const Row* row : hiddenByDuets(rows))
      if (!wantOneMore(*row, Mode::Interleaved, briefPairs(*row)))
        wantInFull(*row);
  }

  void settle(const Sum& sum, const Rows& rows) {
    // A pair costs as much as its file weighs, so it does most where weight times error is largest.
    std::vector<double> gains(rows.size());
    for (std::size_t index = 0; index < rows.size(); ++index)
      if (const Row& row = *rows[index]; row.isCovered && row.samples < briefPairs(row))
        gains[index] = sum.weights[index] * std::pow(row.logRatio->error, 2) / (row.samples + 1);
    const double middleGain = middleOf(gains);
    const double middleWeight = middleOf(sum.weights);
    // Once one file has regressed, the sum's verdict changes nothing.
    const bool isOpen = sum.row.verdict == Verdict::Inconclusive &&
                        std::ranges::count(rows, Verdict::Regressed, &Row::verdict) == 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const Row& row = *rows[index];
      if (sum.check == Check::Disagrees) {
        wantOneMore(row, Mode::Interleaved, isOpen ? mostCheckingSolos : tuning::leastCheckPairs);
      } else if (sum.waitsForCheck) {
        // Every file counts alike in the check, so the cheaper ones give it more pairs.
        if (sum.weights[index] <= middleWeight)
          wantOneMore(row, Mode::Interleaved, mostCheckingSolos);
      } else if (isOpen && gains[index] >= middleGain) {
        wantOneMore(row, Mode::Duet, briefPairs(row));
      }
    }
  }

private:
  Track trackOf(const Row& row) const { return {cases.at(row.key()), row.step, head}; }

  /// The most that leave a file covered.
  std::uint32_t briefPairs(const Row& row) const {
    return evidence.run().workloadOf(trackOf(row)).minSamples - 1;
  }

  /// False if it has `most` already.
  bool wantOneMore(const Row& row, Mode mode, std::uint32_t most) {
    const std::uint32_t rounds = evidence.rounds(trackOf(row), mode);
    if (rounds < most && evidence.isBrief(trackOf(row)))
      goals.try_emplace(trackOf(row), Goal{mode, rounds + 1});
    return rounds < most;
  }

  void wantInFull(const Row& row) { goals[trackOf(row)] = {Mode::Duet, briefPairs(row) + 1}; }

  const Evidence& evidence;
  std::uint32_t head;
  std::map<Track, Goal>& goals;
  std::map<CaseKey, std::uint32_t> cases;
};

} // namespace

void addTotals(Comparison& comparison) {
  comparison.totals.clear();
  if (comparison.basis != Basis::Paired && comparison.basis != Basis::Chained)
    return;
  forEachSum(comparison, [&](Sum sum, const Rows& rows) {
    if (!sum.row.workload.empty() && sum.check == Check::Agrees)
      for (Row* row : rows)
        if (row->isCovered && row->verdict &&
            verdictAt(*row, {row->threshold, tuning::falseAlarmRate}) == Verdict::Unchanged)
          row->verdict = Verdict::Unchanged;
    for (double most = 0; const Row* row : rows)
      if (const double amount = row->level[Head] - row->level[Base];
          row->explanation && sum.row.verdict == Verdict::Regressed && amount > most) {
        sum.row.explanation = row->explanation;
        most = amount;
      }
    const auto isLeftOut = [&](const Row& row) {
      return isBroken(row) && row.step == sum.row.step &&
             (sum.row.workload.empty() || row.workload == sum.row.workload);
    };
    if (const auto broken = std::ranges::count_if(comparison.rows, isLeftOut);
        broken > 0 && isMain(*sum.row.series))
      sum.row.note +=
          fmt::format("{}without {} that failed or {} missing", sum.row.note.empty() ? "" : "; ",
                      countOf(broken, "case"), broken == 1 ? "is" : "are");
    if (sum.row.verdict)
      comparison.totals.push_back(std::move(sum.row));
  });
}

std::map<Track, Goal> goalsForSums(const Evidence& evidence) {
  std::map<Track, Goal> goals;
  const Run& run = evidence.run();
  if (std::ranges::none_of(run.workloads, &Workload::isProject))
    return goals;
  for (const std::uint32_t head : headsOf(run)) {
    Comparison comparison = compare({&evidence, 0}, {&evidence, head});
    SumSampler sampler(evidence, head, goals);
    forEachSum(comparison, [&](const Sum& sum, const Rows& rows) {
      if (sum.row.workload.empty())
        return;
      // A suspect may be all that keeps the sum open, so it comes first.
      const std::size_t before = goals.size();
      sampler.followSuspects(sum, rows);
      if (isMain(*sum.row.series) && goals.size() == before)
        sampler.settle(sum, rows);
    });
  }
  std::erase_if(goals, [&](const auto& each) {
    return !evidence.isBrief(each.first) || evidence.failed(each.first);
  });
  return goals;
}

} // namespace irfarm::judge
