#include "harness/judge/simulation.h"

#include "harness/base/support/files.h"
#include "harness/judge/sampling.h"
#include "harness/judge/totals.h"

#include <nlohmann/json.hpp>

namespace irfarm::judge {

using namespace model;

namespace {

using Recording = std::vector<std::array<double, 2>>;

/// Divided by the recording's mean, so that the machine's drift is kept along with each pair's
/// spread.
Recording relativeNoise(const char* name) {
  auto pairs = nlohmann::json::parse(readFile(IRFARM_RECORDED_NOISE)).at(name).get<Recording>();
  double sum = 0;
  for (const auto& [base, head] : pairs)
    sum += base + head;
  for (auto& pair : pairs)
    for (double& seconds : pair)
      seconds *= 2 * static_cast<double>(pairs.size()) / sum;
  return pairs;
}

const Recording& recordingOf(Mode mode) {
  static const std::array recordings{relativeNoise("duet_same"), relativeNoise("interleaved_same")};
  return recordings[mode != Mode::Duet];
}

} // namespace

Run blankRun(const std::vector<std::string>& subjects, std::uint32_t workloads,
             const std::vector<std::uint64_t>& sizes, std::uint32_t shards) {
  Run run{.header = {.id = "simulated", .complete = true}};
  for (const std::string& name : subjects)
    run.subjects.push_back({name});
  for (std::uint32_t index = 0; index < workloads; ++index) {
    run.workloads.push_back({.name = "w" + std::to_string(index)});
    if (sizes.size() >= 3)
      run.cases.push_back({.workload = index, .size = 1, .startup = true});
    for (const std::uint64_t size : sizes)
      run.cases.push_back({.workload = index, .size = size, .shards = shards});
  }
  return run;
}

void simulate(Run& run, const CostModel& cost, std::optional<Random> noise) {
  Evidence evidence(run);
  // The recorded copies differ by 0.5%. Either may be the slower one.
  const std::size_t flip = noise ? noise->below(2) : 0;
  const auto addPair = [&](const Sample& sample) {
    const Recording& recording = recordingOf(sample.mode);
    const auto factors = noise ? recording[noise->below(recording.size())] : std::array{1.0, 1.0};
    for (const std::uint32_t subject : std::set{0U, sample.head}) {
      Sample& added = run.samples.emplace_back(sample);
      added.subject = subject;
      cost(added, static_cast<double>(run.cases[sample.caseIndex].size));
      added.totals[metrics::cpu] *= factors[(subject != 0) ^ flip];
      added.totals[metrics::wall] = added.totals[metrics::cpu] + added.totals[metrics::blocked];
    }
  };
  std::map<Track, Goal> forSums;
  for (bool sampled = true;
       std::exchange(sampled, false) || !(forSums = goalsForSums(evidence)).empty();)
    for (const Track track : tracksOf(run)) {
      const auto asked = forSums.extract(track);
      const std::optional<Goal> goal =
          asked ? asked.mapped() : nextGoal(evidence, track, {.hasSeveralCores = false});
      for (std::uint32_t round = goal ? evidence.rounds(track, goal->mode) : 0;
           goal && round < goal->rounds && !evidence.failed(track); ++round) {
        for (std::uint32_t shard = 0; shard < run.cases[track.caseIndex].shards; ++shard)
          addPair({.caseIndex = track.caseIndex,
                   .step = track.step,
                   .head = track.head,
                   .mode = goal->mode,
                   .round = round,
                   .shard = shard,
                   .totals = {{metrics::blocked, 0}, {metrics::memory, 1e8}}});
        evidence.update();
        sampled = true;
      }
    }
}

Comparison compareFirstTwo(const Run& run) {
  const Evidence evidence(run);
  return compare({&evidence, 0}, {&evidence, 1});
}

} // namespace irfarm::judge
