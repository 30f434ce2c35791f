#pragma once

#include "harness/judge/flakes.h"
#include "harness/judge/method.h"

#include <array>
#include <map>
#include <optional>
#include <set>

namespace irfarm::judge {

enum Side : std::size_t { Base, Head };

/// One series of one track, summed over shards. Memory takes their maximum.
struct Observations {
  const model::Series* series = nullptr;
  /// For each mode, the value on each side in each complete round; absent where it had none.
  /// Wall times from duets are left out.
  std::array<std::vector<std::array<double, 2>>, model::modeCount> rounds;
  /// Each side's least value on the run's commonest type of machine, averaged over shards. Sizes
  /// never run as a pair, so scaling compares them by this, which drifts less than a mean.
  std::array<double, 2> floor{model::absent, model::absent};
  std::array<double, 2> multicoreFloor{model::absent, model::absent}; ///< Kept apart from that.

  const std::vector<std::array<double, 2>>& in(model::Mode mode) const {
    return rounds[static_cast<std::size_t>(mode)];
  }
};

/// A run's samples, indexed by track. It refers to the run, and follows it through `update`.
class Evidence {
public:
  explicit Evidence(const model::Run& run) : source(run) { update(); }

  /// Takes in the samples appended since the last call.
  void update();

  const model::Run& run() const { return source; }

  bool hasAny(model::Track track) const { return tracks.contains(track); }
  bool has(model::Track track, model::Mode mode, std::uint32_t round, std::uint32_t shard) const;
  /// The rounds in which every shard has a pair that succeeded.
  std::uint32_t rounds(model::Track track, model::Mode mode) const;
  std::uint32_t rounds(model::Track track) const;

  /// That side's sample in the first pair that failed for good.
  const model::Sample* failure(model::Track track, Side side) const;
  bool failed(model::Track track) const { return failure(track, Base) || failure(track, Head); }
  /// The other sample of the pair that `sample`, an element of the run, belongs to.
  const model::Sample* partnerOf(const model::Sample& sample) const;
  /// A smaller size that timed out, which ends the ladder below `track`.
  const model::Case* timeoutBelow(model::Track track) const;

  /// Without duets under `auto`, in which a failure may be the other side's doing.
  const Attempts& attempts(model::Track track) const { return indexOf(track).attempts; }
  /// That side's failed samples in pairs that were taken again, as indices into the run's.
  const std::vector<std::size_t>& flakes(model::Track track, Side side) const {
    return indexOf(track).flakes[side];
  }
  /// That side's first sample that names a benchmark without a time.
  const model::Sample* omission(model::Track track, Side side) const;

  /// All but `fitsTwice`, which only the job knows.
  Circumstances circumstances(model::Track track) const;
  /// Whether it is a file of a project that has not been measured in full, and may stay so.
  bool isBrief(model::Track track) const;
  /// Empty unless one side wrote a file that the other used.
  const std::string& sharedFile(model::Track track) const { return indexOf(track).sharedFile; }
  /// Whether they do, or nothing could show that they do not.
  bool mayShareFiles(model::Track track) const {
    return !sharedFile(track).empty() || indexOf(track).cannotBeWatched;
  }
  /// Whether its samples may disturb those on another rank.
  bool writesOutside(model::Track track) const;
  /// Whether both sides are known to be too small to crowd each other out of a cache.
  bool fitsCache(model::Track track) const { return indexOf(track).fitsCache.value_or(false); }
  /// What each side had. 0 if the samples do not say.
  std::uint32_t cores(model::Track track, model::Mode mode) const;

  /// Stands for the inputs of all the track's shards.
  std::uint64_t inputHash(model::Track track) const { return indexOf(track).inputHash; }

  /// Equal for two runs' tracks when their inputs, commands and settings are.
  std::uint64_t workOf(model::Track track) const;

  /// The workloads in which one shard had different bytes at different times.
  const std::set<std::string>& unsteadyInputs() const { return unsteady; }

  /// Totals first, then what the subject reported, in its order. A lone subject is Head.
  std::vector<Observations> observe(model::Track track) const;

  /// How many noisy series the comparison of `head` with the baseline holds.
  std::size_t seriesCount(std::uint32_t head) const;

  /// The type of machine that took most samples.
  std::uint64_t commonestMachine() const;

private:
  /// Indices into the run's samples.
  using Pair = std::array<std::optional<std::size_t>, 2>;
  struct Round {
    std::map<std::uint32_t, Pair> shards;
    std::uint32_t succeeded = 0; ///< Samples.
  };
  struct TrackIndex {
    std::array<std::map<std::uint32_t, Round>, model::modeCount> byMode;
    std::array<std::uint32_t, model::modeCount> completeRounds{};
    Pair failures;
    Pair omissions;
    Attempts attempts;
    std::array<std::vector<std::size_t>, 2> flakes;
    bool failedInDuet = false;
    bool writesOutside = false;
    bool cannotBeWatched = false;
    std::optional<bool> fitsCache;
    std::string sharedFile;
    std::map<std::uint32_t, std::uint64_t> shardHashes;
    std::uint64_t inputHash = 0;
    std::set<std::string_view> noisyPhases;
  };

  void noteBehaviour(TrackIndex& track, const model::Sample& sample);
  const TrackIndex& indexOf(model::Track track) const;
  bool isComplete(model::Track track, const Round& round) const;

  const model::Run& source;
  std::size_t indexed = 0;
  std::map<model::Track, TrackIndex> tracks;
  std::map<std::uint32_t, std::size_t> seriesByHead;
  std::map<std::uint64_t, std::size_t> samplesByMachine;
  std::set<std::string> unsteady;
  std::set<std::uint32_t> parallelWorkloads;
};

} // namespace irfarm::judge
