#include "harness/exchange/dates.h"
#include "harness/exchange/exported.h"
#include "harness/exchange/imported.h"
#include "harness/judge/evidence.h"
#include "harness/phases/google_benchmark.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::exchange {

using namespace record;

namespace {

struct Repetition {
  double cpu = absent;
  double wall = absent;
  double device = absent;
  std::string counters; ///< As members of a JSON object.
};

bool isFreeKey(const std::string& key) {
  return phases::isUserCounter(key) &&
         !isAnyOf(key, {"name", "run_name", "run_type", "time_unit", "label", "aggregate_name",
                        "error_occurred", "error_message", "skipped", "skip_message"});
}

/// The repetitions of each phase. Each is one round over all shards, in the commonest mode.
void gather(const judge::Evidence& evidence, Track track, judge::Side side,
            std::map<std::string, std::vector<Repetition>>& byPhase) {
  const Mode mode = std::ranges::max({Mode::Interleaved, Mode::Multicore, Mode::Duet}, {},
                                     [&](Mode each) { return evidence.rounds(track, each); });
  const std::string total = judge::totalPhase(track.step);
  for (const judge::Observations& observations : evidence.observe(track)) {
    const Series& series = *observations.series;
    const bool isCounter = series.metric == "counter";
    const std::string& key = isCounter ? series.phase : series.metric;
    std::vector<Repetition>& repetitions = byPhase[isCounter ? total : series.phase];
    const auto& rounds = observations.in(mode);
    repetitions.resize(std::max(repetitions.size(), rounds.size()));
    for (std::size_t round = 0; round < rounds.size(); ++round) {
      const double value = rounds[round][side];
      Repetition& repetition = repetitions[round];
      if (series.metric == "cpu")
        repetition.cpu = value;
      else if (series.metric == "wall")
        repetition.wall = value;
      else if (series.metric == "device")
        repetition.device = value;
      if (std::isfinite(value) && (isCounter || isAnyOf(key, {"memory", "instructions"})))
        repetition.counters +=
            fmt::format(", {}: {}", jsonString(isFreeKey(key) ? key : "counter." + key), value);
    }
  }
}

class Writer {
public:
  explicit Writer(const Sink& sink) : sink(sink) {}

  /// False if none has a time.
  bool add(const std::string& name, std::vector<Repetition> repetitions, const std::string& rest) {
    // The format needs both clocks, so one stands in for the other.
    for (Repetition& each : repetitions) {
      each.wall = !std::isnan(each.wall) ? each.wall
                  : std::isnan(each.cpu) ? each.device
                                         : each.cpu;
      each.cpu = std::isnan(each.cpu) ? each.wall : each.cpu;
    }
    std::erase_if(repetitions, [](const Repetition& each) {
      return !std::isfinite((each.cpu + each.wall) * 1e9);
    });
    for (std::size_t index = 0; index < repetitions.size(); ++index) {
      const Repetition& each = repetitions[index];
      sink(fmt::format(
          R"({0}    {{"name": {1}, "family_index": {2}, "per_family_instance_index": 0, )"
          R"("run_name": {1}, "run_type": "iteration", "repetitions": {3}, "repetition_index": {4}, )"
          R"("threads": 1, "iterations": 1, "real_time": {5:.15g}, "cpu_time": {6:.15g}, )"
          R"("time_unit": "ns"{7}{8}}})",
          families + index == 0 ? "\n" : ",\n", jsonString(name), families, repetitions.size(),
          index, std::max(each.wall, 0.0) * 1e9, std::max(each.cpu, 0.0) * 1e9, each.counters,
          rest));
    }
    families += !repetitions.empty();
    return !repetitions.empty();
  }

private:
  const Sink& sink;
  std::size_t families = 0;
};

/// The baseline is on every track, and takes the one with most rounds.
Track trackOf(const judge::Evidence& evidence, Track track) {
  if (track.head == 0)
    for (const std::uint32_t head : headsOf(evidence.run()))
      if (const Track other{track.caseIndex, track.step, head};
          track.head == 0 || evidence.rounds(other) > evidence.rounds(track))
        track = other;
  return track;
}

std::string contextOf(const Run& run, const Subject& subject) {
  const Machine machine = run.machines.empty() ? Machine() : run.machines.front();
  return fmt::format(
      R"({{"date": {}, "host_name": {}, "executable": {},{} "json_schema_version": 1, )"
      R"("irfarm_run": {}, "commit": {}}})",
      jsonString(dateText(std::floor(run.header.started))), jsonString(machine.host),
      jsonString(subject.name),
      machine.threads > 0 ? fmt::format(R"( "num_cpus": {},)", machine.threads) : "",
      jsonString(run.header.id), jsonString(subject.commit));
}

} // namespace

std::vector<std::string> writeGoogleBenchmark(const Excerpt& excerpt, const Sink& sink) {
  const Run& run = excerpt.run;
  const auto subject = static_cast<std::uint32_t>(std::ranges::find(excerpt.subjects, true) -
                                                  excerpt.subjects.begin());
  const judge::Evidence evidence(run);
  sink(fmt::format("{{\n  \"context\": {},\n  \"benchmarks\": [",
                   contextOf(run, run.subjects[subject])));
  Writer writer(sink);
  std::vector<std::string> untimed;
  for (std::uint32_t index = 0; index < run.cases.size(); ++index) {
    const Case& item = run.cases[index];
    if (!excerpt.cases[index] || item.startup)
      continue;
    const std::string name = run.workloadOf(item).name +
                             (item.size > 0 ? fmt::format("/{}", item.size) : "") +
                             (item.file.empty() ? "" : "/" + item.file);
    const auto nameOf = [&](const std::string& phase) {
      return phase == "total" ? name : fmt::format("{}/{}", name, phase);
    };
    bool isWritten = false;
    for (const Step step : stepsOf(run.workloadOf(item))) {
      const Track track = trackOf(evidence, {index, step, subject});
      const judge::Side side = track.head == subject ? judge::Head : judge::Base;
      if (const Sample* failed = evidence.failure(track, side)) {
        isWritten |= writer.add(nameOf(judge::totalPhase(step)), {{0, 0}},
                                R"(, "error_occurred": true, "error_message": )" +
                                    jsonString(failed->failure.message));
        break;
      }
      std::map<std::string, std::vector<Repetition>> byPhase;
      gather(evidence, track, side, byPhase);
      for (auto& [phase, repetitions] : byPhase)
        isWritten |= writer.add(nameOf(phase), std::move(repetitions), "");
    }
    if (!isWritten)
      untimed.push_back(name);
  }
  sink("\n  ]\n}\n");
  return untimed;
}

} // namespace irfarm::exchange
