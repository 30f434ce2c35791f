#include "harness/judge/evidence.h"

#include "harness/base/support/hash.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <span>
#include <unordered_map>

namespace irfarm::judge {

using namespace model;

namespace {

Side sideOf(const Sample& sample) { return sample.subject == sample.head ? Head : Base; }

/// Gathers readings into one Observations for each series.
class Collector {
public:
  Collector(std::uint64_t machine, std::size_t shards) : machine(machine), shards(shards) {}

  void add(const Sample& sample, std::size_t round, const Series* series, double value) {
    if (std::isnan(value))
      return;
    const auto [place, isNew] = places.try_emplace(series, all.size());
    if (isNew) {
      all.push_back({.series = series});
      least.resize(2 * all.size() * shards, {absent, absent});
    }
    if (sample.mode == Mode::Duet && series->metric->inDuet == InDuet::Invalid)
      return;
    Observations& observations = all[place->second];
    auto& rounds = observations.rounds[static_cast<std::size_t>(sample.mode)];
    rounds.resize(round + 1, {absent, absent});
    double& total = rounds[round][sideOf(sample)];
    total = std::isnan(total) || series->metric->isPeak ? std::fmax(total, value) : total + value;
    double& own = least[(2 * place->second + (sample.mode == Mode::Multicore)) * shards +
                        sample.shard][sideOf(sample)];
    if (sample.machineKey == machine)
      own = std::fmin(own, value);
  }

  std::vector<Observations> take() {
    for (std::size_t index = 0; index < all.size(); ++index)
      for (const Side side : {Base, Head}) {
        all[index].floor[side] = floorOf(2 * index, side);
        all[index].multicoreFloor[side] = floorOf(2 * index + 1, side);
      }
    return std::move(all);
  }

private:
  /// Shards may differ in cost, so each counts with its own least value.
  double floorOf(std::size_t row, Side side) const {
    double sum = 0;
    double count = 0;
    for (const auto& shard : std::span(least).subspan(row * shards, shards))
      if (!std::isnan(shard[side])) {
        sum += shard[side];
        ++count;
      }
    return count > 0 ? sum / count : absent;
  }

  std::uint64_t machine;
  std::size_t shards;
  std::vector<std::array<double, 2>> least; ///< By series, then multicore or not, then shard.
  std::vector<Observations> all;
  std::unordered_map<const Series*, std::size_t> places;
};

} // namespace

void Evidence::update() {
  for (; indexed < source.samples.size(); ++indexed) {
    const Sample& sample = source.samples[indexed];
    const auto [place, isNew] = tracks.try_emplace(sample.track());
    TrackIndex& track = place->second;
    if (isNew && !source.cases[sample.caseIndex].startup)
      seriesByHead[sample.head] += 2; // The total's time and memory.
    noteBehaviour(track, sample);
    if (sample.isRetried)
      continue;
    const auto mode = static_cast<std::size_t>(sample.mode);
    Round& round = track.byMode[mode][sample.round];
    std::optional<std::size_t>& slot = round.shards[sample.shard][sideOf(sample)];
    if (slot)
      continue;
    slot = indexed;
    ++samplesByMachine[sample.machineKey];
    const auto [hash, isFirst] = track.shardHashes.emplace(sample.shard, sample.inputHash);
    track.inputHash += isFirst ? sample.inputHash : 0;
    if (hash->second != sample.inputHash && sample.status != Status::NoInput)
      unsteady.insert(source.workloadOf(sample.track()).name);
    if (sample.status == Status::Ok) {
      ++round.succeeded;
      track.completeRounds[mode] += isComplete(sample.track(), round);
    } else if (!track.failures[sideOf(sample)]) {
      track.failures[sideOf(sample)] = indexed;
    }

    if (source.cases[sample.caseIndex].startup)
      continue;
    std::size_t& series = seriesByHead[sample.head];
    for (const Reading& reading : sample.readings)
      if (reading.series->precision != Precision::Exact && reading.series->isJudged)
        series += track.noisyPhases.insert(reading.series->phase).second;
  }
}

void Evidence::noteBehaviour(TrackIndex& track, const Sample& sample) {
  const Side side = sideOf(sample);
  const bool failed = sample.status != Status::Ok;
  if (failed && sample.isRetried)
    track.flakes[side].push_back(indexed);
  if (!failed && sample.hasFailure() && !track.omissions[side])
    track.omissions[side] = indexed;
  if (sample.isRetried && sample.mode == Mode::Duet &&
      source.workloadOf(sample.track()).pairing == Pairing::Auto) {
    track.failedInDuet = true;
  } else {
    ++track.attempts.made[side];
    track.attempts.failed[side] += failed;
  }
  if (sample.mode == Mode::Multicore)
    parallelWorkloads.insert(source.cases[sample.caseIndex].workload);
  track.writesOutside |= sample.writes == Writes::Outside;
  track.cannotBeWatched |= sample.writes == Writes::Unknown;
  if (sample.wasWatched())
    track.fitsCache = track.fitsCache.value_or(true) && sample.fitsCache;
  if (track.sharedFile.empty())
    track.sharedFile = sample.sharedFile;
}

Circumstances Evidence::circumstances(Track track) const {
  const TrackIndex& index = indexOf(track);
  Circumstances known = circumstancesOf(source.workloadOf(track), track.step);
  known.isAlone = track.head == 0;
  known.sharesFiles = !index.sharedFile.empty();
  known.cannotBeWatched = index.cannotBeWatched;
  known.failedInDuet = index.failedInDuet;
  known.isParallel = !index.byMode[static_cast<std::size_t>(Mode::Multicore)].empty();
  return known;
}

bool Evidence::isBrief(Track track) const {
  const Workload& workload = source.workloadOf(track);
  return workload.isProject && rounds(track, Mode::Duet) < workload.minSamples &&
         !parallelWorkloads.contains(source.cases[track.caseIndex].workload) &&
         chooseMethod(circumstances(track)).mode == Mode::Duet &&
         indexOf(track).attempts.failed == std::array{0U, 0U};
}

std::uint64_t Evidence::workOf(Track track) const {
  const Workload& workload = source.workloadOf(track);
  return hashBytes(fmt::format("{}\n{}\n{} {} {} {} {} {} {}", workload.input, workload.command,
                               workload.cores, workload.isSimulated, workload.gpusOf(track.step),
                               workload.compileTarget,
                               track.step == Step::Run ? workload.runTarget : "",
                               source.cases[track.caseIndex].shards, inputHash(track)));
}

bool Evidence::writesOutside(Track track) const {
  // A side that failed only in a duet shares something, perhaps a port, which watching files cannot
  // show.
  const TrackIndex& index = indexOf(track);
  return index.writesOutside || index.cannotBeWatched || index.failedInDuet;
}

std::uint32_t Evidence::cores(Track track, Mode mode) const {
  const auto& rounds = indexOf(track).byMode[static_cast<std::size_t>(mode)];
  if (rounds.empty())
    return 0;
  const Pair& pair = rounds.begin()->second.shards.begin()->second;
  const std::string& list = source.samples[pair[Head].value_or(pair[Base].value_or(0))].cores;
  if (list.empty())
    return 0;
  return mode == Mode::Multicore ? std::ranges::count(list, ',') + 1
                                 : source.workloadOf(track).cores;
}

const Sample* Evidence::omission(Track track, Side side) const {
  const auto& index = indexOf(track).omissions[side];
  return index ? &source.samples[*index] : nullptr;
}

const Evidence::TrackIndex& Evidence::indexOf(Track track) const {
  static const TrackIndex empty;
  const auto found = tracks.find(track);
  return found == tracks.end() ? empty : found->second;
}

bool Evidence::isComplete(Track track, const Round& round) const {
  return round.succeeded == source.cases[track.caseIndex].shards * (track.head == 0 ? 1U : 2U);
}

bool Evidence::has(Track track, Mode mode, std::uint32_t round, std::uint32_t shard) const {
  const auto& rounds = indexOf(track).byMode[static_cast<std::size_t>(mode)];
  const auto found = rounds.find(round);
  return found != rounds.end() && found->second.shards.contains(shard);
}

std::uint32_t Evidence::rounds(Track track, Mode mode) const {
  return indexOf(track).completeRounds[static_cast<std::size_t>(mode)];
}

std::uint32_t Evidence::rounds(Track track) const {
  return rounds(track, Mode::Duet) + rounds(track, Mode::Interleaved) +
         rounds(track, Mode::Multicore);
}

const Sample* Evidence::failure(Track track, Side side) const {
  const auto& index = indexOf(track).failures[side];
  return index ? &source.samples[*index] : nullptr;
}

const Sample* Evidence::partnerOf(const Sample& sample) const {
  const auto& rounds = indexOf(sample.track()).byMode[static_cast<std::size_t>(sample.mode)];
  const auto& index = rounds.at(sample.round).shards.at(sample.shard)[1 - sideOf(sample)];
  return index ? &source.samples[*index] : nullptr;
}

const Case* Evidence::timeoutBelow(Track track) const {
  const Case& own = source.cases[track.caseIndex];
  if (own.size == 0)
    return nullptr;
  while (track.caseIndex > 0 && source.cases[track.caseIndex - 1].workload == own.workload) {
    --track.caseIndex;
    for (const Side side : {Base, Head})
      if (const Sample* sample = failure(track, side);
          sample && sample->status == Status::Timeout && !source.cases[track.caseIndex].startup)
        return &source.cases[track.caseIndex];
  }
  return nullptr;
}

std::vector<Observations> Evidence::observe(Track track) const {
  std::array<const Series*, totalMetrics.size()> totals{};
  std::ranges::transform(totalMetrics, totals.begin(), [&](Metric metric) {
    return source.workloadOf(track).totalOf(track.step, metric);
  });
  Collector collector(commonestMachine(), source.cases[track.caseIndex].shards);
  const auto collect = [&](const Round& round, Side side, std::size_t position) {
    std::vector<const Sample*> samples;
    for (const auto& [shard, pair] : round.shards)
      if (const std::optional<std::size_t> index = pair[side])
        samples.push_back(&source.samples[*index]);
    // A sum that lacks a shard would read as a change.
    for (const Series* total : totals)
      if (std::ranges::none_of(
              samples, [&](const Sample* each) { return std::isnan(each->totals[total->metric]); }))
        for (const Sample* sample : samples)
          collector.add(*sample, position, total, sample->totals[total->metric]);
    for (const Sample* sample : samples)
      for (const Reading& reading : sample->readings)
        collector.add(*sample, position, reading.series, reading.value);
  };
  for (const auto& rounds : indexOf(track).byMode) {
    std::size_t position = 0;
    for (const auto& [number, round] : rounds)
      if (isComplete(track, round)) {
        collect(round, Base, position);
        collect(round, Head, position++);
      }
  }
  return collector.take();
}

std::size_t Evidence::seriesCount(std::uint32_t head) const {
  const auto found = seriesByHead.find(head);
  return found == seriesByHead.end() ? 0 : found->second;
}

std::uint64_t Evidence::commonestMachine() const {
  const auto most =
      std::ranges::max_element(samplesByMachine, {}, [](const auto& each) { return each.second; });
  return most == samplesByMachine.end() ? 0 : most->first;
}

} // namespace irfarm::judge
