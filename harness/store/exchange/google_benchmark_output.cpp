#include "harness/judge/evidence.h"
#include "harness/readers/google_benchmark_report.h"
#include "harness/store/exchange/dates.h"
#include "harness/store/exchange/exported.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace irfarm::exchange {

using namespace model;

namespace {

using Json = nlohmann::ordered_json;

struct Repetition {
  double cpu = absent;
  double wall = absent;
  double device = absent;
  Json members = Json::object(); ///< Its counters, or its error.
};

bool isFreeKey(const std::string& key) {
  return readers::isUserCounter(key) &&
         !isAnyOf(key, {"name", "run_name", "run_type", "time_unit", "label", "aggregate_name",
                        "error_occurred", "error_message", "skipped", "skip_message"});
}

/// The repetitions of each phase. Each is one round over all shards, in the commonest mode.
void gather(const judge::Evidence& evidence, Track track, judge::Side side,
            std::map<std::string, std::vector<Repetition>>& byPhase) {
  const Mode mode = std::ranges::max({Mode::Interleaved, Mode::Multicore, Mode::Duet}, {},
                                     [&](Mode each) { return evidence.rounds(track, each); });
  const std::string total = model::totalPhase(track.step);
  for (const judge::Observations& observations : evidence.observe(track)) {
    const Series& series = *observations.series;
    const bool isCounter = series.metric == metrics::counter;
    const std::string key = isCounter ? series.phase : std::string(series.metric->name);
    std::vector<Repetition>& repetitions = byPhase[isCounter ? total : series.phase];
    const auto& rounds = observations.in(mode);
    repetitions.resize(std::max(repetitions.size(), rounds.size()));
    for (std::size_t round = 0; round < rounds.size(); ++round) {
      const double value = rounds[round][side];
      Repetition& repetition = repetitions[round];
      if (series.metric == metrics::cpu)
        repetition.cpu = value;
      else if (series.metric == metrics::wall)
        repetition.wall = value;
      else if (series.metric == metrics::device)
        repetition.device = value;
      if (std::isfinite(value) && (isCounter || (series.metric->column && series.unit != "s")))
        repetition.members[isFreeKey(key) ? key : "counter." + key] = value;
    }
  }
}

struct Benchmarks {

  /// False if none has a time.
  bool add(const std::string& name, std::vector<Repetition> repetitions) {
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
      list.push_back({{"name", name},
                      {"family_index", families},
                      {"per_family_instance_index", 0},
                      {"run_name", name},
                      {"run_type", "iteration"},
                      {"repetitions", repetitions.size()},
                      {"repetition_index", index},
                      {"threads", 1},
                      {"iterations", 1},
                      {"real_time", std::max(each.wall, 0.0) * 1e9},
                      {"cpu_time", std::max(each.cpu, 0.0) * 1e9},
                      {"time_unit", "ns"}});
      list.back().update(each.members);
    }
    families += !repetitions.empty();
    return !repetitions.empty();
  }

  Json list = Json::array();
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

Json contextOf(const Run& run, const Subject& subject) {
  const Machine machine = run.machines.empty() ? Machine() : run.machines.front();
  Json context{{"date", dateText(std::floor(run.header.started))},
               {"host_name", machine.host},
               {"executable", subject.name},
               {"json_schema_version", 1},
               {"irfarm_run", run.header.id},
               {"commit", subject.commit}};
  if (machine.threads > 0)
    context["num_cpus"] = machine.threads;
  return context;
}

} // namespace

std::vector<std::string> writeGoogleBenchmark(const Excerpt& excerpt, const Sink& sink) {
  const Run& run = excerpt.run;
  const auto subject = static_cast<std::uint32_t>(std::ranges::find(excerpt.subjects, true) -
                                                  excerpt.subjects.begin());
  const judge::Evidence evidence(run);
  Benchmarks benchmarks;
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
        isWritten |= benchmarks.add(
            nameOf(model::totalPhase(step)),
            {{0,
              0,
              absent,
              {{"error_occurred", true}, {"error_message", failed->failure.message}}}});
        break;
      }
      std::map<std::string, std::vector<Repetition>> byPhase;
      gather(evidence, track, side, byPhase);
      for (auto& [phase, repetitions] : byPhase)
        isWritten |= benchmarks.add(nameOf(phase), std::move(repetitions));
    }
    if (!isWritten)
      untimed.push_back(name);
  }
  const Json report{{"context", contextOf(run, run.subjects[subject])},
                    {"benchmarks", std::move(benchmarks.list)}};
  sink(report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  return untimed;
}

} // namespace irfarm::exchange
