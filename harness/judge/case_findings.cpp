#include "harness/judge/case_findings.h"

#include "harness/judge/assessment.h"
#include "harness/judge/benchmarks.h"
#include "harness/judge/imports.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::judge {

using namespace model;
using stats::Verdict;

namespace {

/// Where one subject's samples of a case are.
struct Place {
  const Evidence* evidence;
  Track track;
  Side side;

  const Sample* failure() const { return evidence->failure(track, side); }
  const Sample* omission() const { return evidence->omission(track, side); }
  bool works() const {
    const Sample* other = evidence->failure(track, side == Base ? Head : Base);
    const Sample* own = other ? evidence->partnerOf(*other) : nullptr;
    return !failure() && (evidence->rounds(track) > 0 || (own && own->status == Status::Ok));
  }
  std::uint32_t failures() const { return evidence->attempts(track).failed[side]; }
  std::uint32_t successes() const { return evidence->attempts(track).made[side] - failures(); }
  /// Its findings, with this subject as their Head.
  std::vector<Finding> findings() const { return assess(*evidence, track, side == Base).findings; }
};

/// The baseline is paired with every other subject. Its samples come from its pairs with `other` if
/// there are any, and else from the track with the most rounds.
Place placeOf(const MeasuredSubject& measured, const MeasuredSubject& other,
              std::uint32_t caseIndex, Step step) {
  Track track{caseIndex, step, measured.subject};
  const std::vector<std::uint32_t> heads = headsOf(measured.run());
  if (measured.subject != 0 || heads.empty() || heads.back() == 0)
    return {measured.evidence, track, Head};
  if (other.evidence == measured.evidence && other.subject != 0)
    return {measured.evidence, {caseIndex, step, other.subject}, Base};
  track.head = 1;
  for (Track each = track; each.head <= heads.back(); ++each.head)
    if (measured.evidence->rounds(each) > measured.evidence->rounds(track))
      track = each;
  return {measured.evidence, track, Base};
}

void describeFailure(Row& row, const std::array<Place, 2>& places, const SubjectPair& subjectPair) {
  const bool isWhole = places[Head].evidence->run().cases[places[Head].track.caseIndex].shards == 1;
  for (const Side side : {Base, Head}) {
    const Sample* sample = places[side].failure();
    if (!sample || (side == Base && subjectPair.basis == Basis::Alone))
      continue;
    if (sample->status != Status::NoInput || row.failures.empty())
      row.failures.push_back(
          {subjectPair.sides[side].name(), sample->status, sample->shard, sample->failure});
    if (sample->status == Status::Timeout) {
      row.level[side] = sample->totals[row.series->metric];
      row.lowerBound[side] = !std::isnan(row.level[side]);
    }
    const Sample* partner = places[side].evidence->partnerOf(*sample);
    if (subjectPair.basis == Basis::Paired && isWhole && partner && partner->status == Status::Ok)
      row.level[1 - side] = partner->totals[row.series->metric];
  }
  const Sample* head = places[Head].failure();
  const bool isHeadsFault =
      head && head->status != Status::NoInput && head->status != Status::Unreadable;
  // Where both fail now and then, a run of failures on HEAD can be chance.
  const bool isClear =
      places[Base].failures() == 0 ||
      (places[Head].successes() == 0 && places[Base].successes() > places[Base].failures()) ||
      (subjectPair.basis == Basis::Paired &&
       flakinessOf(*places[Head].evidence, places[Head].track, places[Head].side == Base) ==
           Flakiness::Sure);
  row.verdict =
      isHeadsFault && places[Base].works() && isClear ? Verdict::Regressed : Verdict::Failed;
}

/// Completes `row` if HEAD fails more often than BASE, though both work when tried again.
bool describeFlakes(Row& row, const std::array<Place, 2>& places, const SubjectPair& subjectPair) {
  const Place& head = places[Head];
  const Attempts attempts{
      {places[Base].failures() + places[Base].successes(), head.failures() + head.successes()},
      {places[Base].failures(), head.failures()}};
  // Failures can be counted against each other only over about as many executions.
  if (subjectPair.basis == Basis::Alone || attempts.made[Head] > attempts.made[Base] * 3 / 2)
    return false;
  const Flakiness flakiness =
      judgeFlakes(attempts, standardOf(*head.evidence, head.track, Mode::Interleaved).level, 0);
  if (flakiness != Flakiness::Sure && flakiness != Flakiness::Likely)
    return false;
  const Sample& sample =
      head.evidence->run().samples[head.evidence->flakes(head.track, head.side).back()];
  Failure failure = sample.failure;
  const bool omitsDuet =
      head.evidence->flakes(head.track, head.side).size() > attempts.failed[Head];
  failure.message =
      fmt::format("failed {} times in {}{}, against {} in {}; it {}", attempts.failed[Head],
                  attempts.made[Head], omitsDuet ? ", apart from in a duet" : "",
                  attempts.failed[Base], attempts.made[Base], failure.message);
  row.failures.push_back({subjectPair.sides[Head].name(), sample.status, sample.shard, failure});
  row.verdict = flakiness == Flakiness::Sure ? Verdict::Regressed : Verdict::Failed;
  return true;
}

/// Why the case cannot be judged on its workload's metric, or nothing if it can.
std::optional<std::string> whyUnmeasured(const std::vector<Row>& rows, const Workload& workload,
                                         const Place& head) {
  const Step step = head.track.step;
  if (isImported(workload) || !workload.judgeTotal)
    return std::nullopt;
  if (workload.metric == metrics::device && workload.gpusOf(step) == 0 &&
      step == stepsOf(workload).back())
    return "nothing ran on a GPU, so it has no device time";
  const auto total = std::ranges::find_if(rows, [&](const Row& row) {
    return row.series->phase == totalPhase(step) && row.series->metric == workload.metricOf(step);
  });
  const std::uint32_t taken = head.evidence->rounds(
      head.track, total == rows.end() ? Mode::Interleaved : total->mode.value_or(Mode::Duet));
  if (total != rows.end() && total->verdict &&
      (total->verdict != Verdict::Inconclusive || 2 * total->samples > taken))
    return std::nullopt;
  const Metric metric = workload.metricOf(step);
  return metric->hardwareEvent
             ? fmt::format("the counter of {} did not run throughout, as when another profiler "
                           "shares it or the core is of another kind",
                           metric->name)
             : fmt::format("too few of its samples have a {} time", metric->name);
}

std::string whyMissing(const Place& place) {
  if (const Case* below = place.evidence->timeoutBelow(place.track))
    return fmt::format("not run, because size {} timed out", below->size);
  if (place.evidence->failed(place.track))
    return "the subject that it was paired with failed";
  return "the run stopped before every shard was measured";
}

/// Two subjects that were not a pair, each given as the Head of a finding.
Finding combine(const Finding& base, const Finding& head, Basis basis, Standard standard) {
  Finding finding{.series = head.series ? head.series : base.series,
                  .level = {base.level[Head], head.level[Head]},
                  .floor = {base.floor[Head], head.floor[Head]},
                  .samples = std::max(base.samples, head.samples),
                  .cores = std::max(base.cores, head.cores),
                  .exact = base.exact && head.exact};
  if (base.series && head.series)
    finding.samples = std::min(base.samples, head.samples);
  // Wall time has a finding only for a subject whose waiting changed. The subject without one is
  // taken to equal the baseline.
  if (basis == Basis::Chained && finding.series->metric == metrics::wall &&
      finding.series->precision == Precision::Averaged && !(base.series && head.series)) {
    const Finding& waited = base.series ? base : head;
    finding.level[base.series ? Head : Base] = waited.level[Base];
    finding.logRatio = waited.logRatio;
    if (base.series && finding.logRatio)
      finding.logRatio->value *= -1;
  } else if (basis == Basis::Chained && base.logRatio && head.logRatio) {
    finding.logRatio = stats::difference(*head.logRatio, *base.logRatio);
  } else if (base.logHead && head.logHead) {
    finding.logRatio = stats::difference(*head.logHead, *base.logHead,
                                         std::sqrt(2) * finding.series->metric->drift);
  }
  decide(finding, standard);
  return finding;
}

/// An imported case often has a single value. Its only error is then the drift between runs.
std::vector<Finding> findingsToCombine(const Place& place) {
  std::vector<Finding> findings = place.findings();
  if (isImported(place.evidence->run()))
    for (Finding& finding : findings)
      if (finding.logHead && finding.samples == 1)
        finding.logHead = stats::known(finding.logHead->value);
  return findings;
}

std::vector<Finding> combineAll(const std::array<Place, 2>& places, Basis basis) {
  std::vector<Finding> bases = findingsToCombine(places[Base]);
  const auto standardFor = [&](const Finding& finding) {
    Standard standard = standardOf(*places[Head].evidence, places[Head].track, Mode::Duet);
    standard.threshold = places[Head]
                             .evidence->run()
                             .workloadOf(places[Head].track)
                             .thresholdOf(finding.series->metric);
    return standard;
  };
  const auto isUnmeasured = [](const Finding& finding) { return std::isnan(finding.level[Head]); };
  std::erase_if(bases, isUnmeasured);
  std::vector<Finding> findings;
  for (const Finding& head : findingsToCombine(places[Head])) {
    if (isUnmeasured(head))
      continue;
    const auto base = std::ranges::find_if(
        bases, [&](const Finding& each) { return each.series->isSameAs(*head.series); });
    findings.push_back(
        combine(base == bases.end() ? Finding() : *base, head, basis, standardFor(head)));
    if (base != bases.end())
      bases.erase(base);
  }
  for (const Finding& base : bases)
    findings.push_back(combine(base, {}, basis, standardFor(base)));
  return findings;
}

std::vector<Finding> findingsOf(const std::array<Place, 2>& places, Basis basis) {
  if (basis == Basis::Paired)
    return places[Head].findings();
  if (basis != Basis::Alone)
    return combineAll(places, basis);
  std::vector<Finding> findings;
  for (const Finding& own : places[Head].findings())
    if (!std::isnan(own.level[Head]))
      findings.push_back(
          {.series = own.series,
           .level = {absent, own.level[Head]},
           .floor = {absent, own.floor[Head]},
           .samples = own.samples,
           .cores = own.cores,
           .exact = own.exact,
           .verdict = own.series->isJudged ? std::optional(Verdict::Unchanged) : std::nullopt});
  return findings;
}

bool isSameWork(const Place& base, const Place& head) {
  if (isImported(base.evidence->run()) && isImported(head.evidence->run()))
    return true;
  const auto identity = [](const Place& place) {
    const Run& run = place.evidence->run();
    const Workload& workload = run.workloadOf(place.track);
    return std::tie(workload.input, workload.command, workload.cores, workload.metric,
                    workload.isSimulated, run.cases[place.track.caseIndex].shards);
  };
  const auto gpus = [](const Place& place) {
    return place.evidence->run().workloadOf(place.track).gpusOf(place.track.step) > 0;
  };
  return identity(base) == identity(head) &&
         (base.track.step != Step::Run || gpus(base) == gpus(head)) &&
         base.evidence->inputHash(base.track) == head.evidence->inputHash(head.track);
}

} // namespace

SubjectPair::SubjectPair(MeasuredSubject base, MeasuredSubject head) : sides{base, head} {
  if (base.evidence != head.evidence)
    basis = Basis::Unpaired;
  else if (base.subject == head.subject)
    basis = Basis::Alone;
  else
    basis = base.subject == 0 || head.subject == 0 ? Basis::Paired : Basis::Chained;
}

std::pair<Track, Side> SubjectPair::trackOf(Side side, CasePair cases, Step step) const {
  const Place place = placeOf(sides[side], sides[1 - side], *cases[side], step);
  return {place.track, place.side};
}

std::vector<Row> SubjectPair::rowsOf(CasePair cases, Step step) const {
  const Side planner = cases[Head] ? Head : Base;
  const Case& item = sides[planner].run().cases[*cases[planner]];
  const Workload& workload = sides[planner].run().workloadOf(item);
  Row row;
  static_cast<CaseKey&>(row) = sides[planner].run().keyOf(item);
  row.threshold = workload.threshold;
  row.step = step;
  row.series = workload.totalOf(step, workload.metricOf(step));
  const auto missing = [&](std::string why) {
    row.verdict = Verdict::Missing;
    row.note = std::move(why);
    return std::vector{row};
  };
  const auto onlyShown = [&](std::string why) {
    row.note = std::move(why);
    return std::vector{row};
  };
  if (!cases[Base] && isImported(workload) &&
      !placeOf(sides[Head], sides[Base], *cases[Head], step).failure())
    return onlyShown(fmt::format("{} added it", sides[Head].name()));
  if (!cases[Base] || !cases[Head])
    return missing(fmt::format("only the run of {} has this case", sides[planner].name()));

  for (const MeasuredSubject& measured : sides)
    if (!measured.run().subjects[measured.subject].isBuilt()) {
      row.verdict = Verdict::Failed;
      row.note = measured.name() + " did not build";
      return {row};
    }

  const std::array places{placeOf(sides[Base], sides[Head], *cases[Base], step),
                          placeOf(sides[Head], sides[Base], *cases[Head], step)};
  for (const Place& place : places)
    if (place.failure() && place.failure()->status == Status::NotRunnable)
      return onlyShown(std::string(notRunNote) + place.failure()->failure.message);
  const auto isSkipped = [&](Side side) {
    return places[side].failure() && places[side].failure()->status == Status::NoInput;
  };
  if (isImported(workload) && basis != Basis::Alone && isSkipped(Base) &&
      (isSkipped(Head) || !places[Head].failure()))
    return onlyShown(fmt::format("{} skipped it", sides[Base].name()));
  if (places[Base].failure() || places[Head].failure()) {
    describeFailure(row, places, *this);
    return {row};
  }
  for (const Place& place : places)
    if (place.evidence->rounds(place.track) == 0)
      return missing(whyMissing(place));
  if (basis == Basis::Unpaired && !isSameWork(places[Base], places[Head]))
    return missing("the two runs gave it different inputs, commands or settings");

  std::vector<Row> rows;
  for (Finding& finding : findingsOf(places, basis)) {
    rows.push_back(row);
    rows.back().threshold = workload.thresholdOf(finding.series->metric);
    static_cast<Finding&>(rows.back()) = std::move(finding);
  }
  if (!workload.judgeTotal)
    judgeAbsentBenchmarks(rows,
                          {{{sides[Base].name(), places[Base].omission()},
                            {sides[Head].name(), places[Head].omission()}}},
                          basis);
  if (Row flaky = row; describeFlakes(flaky, places, *this))
    rows.push_back(std::move(flaky));
  if (const std::optional<std::string> why = whyUnmeasured(rows, workload, places[Head])) {
    row.series = workload.totalOf(step, workload.metric);
    std::erase_if(rows, [&](const Row& each) {
      return each.failures.empty() && each.series->phase == row.series->phase &&
             each.series->metric == workload.metric;
    });
    rows.push_back(missing(*why).front());
  }
  if (std::ranges::none_of(rows, [](const Row& each) { return each.verdict.has_value(); }))
    rows.push_back(missing("nothing that it reported could be judged").front());
  return rows;
}

} // namespace irfarm::judge
