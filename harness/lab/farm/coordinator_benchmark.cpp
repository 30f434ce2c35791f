// Rank 0's CPU time for a whole run, with the real RankPool, Coordinator, Dispatcher, judge,
// messages and journal. The other ranks and the network are simulated, and their time is left out.

#include "harness/base/support/random.h"
#include "harness/lab/farm/coordinator.h"

#include <ctime>
#include <deque>
#include <fmt/format.h>
#include <numeric>
#include <sys/eventfd.h>

namespace irfarm::farm {
namespace {

using namespace model;

constexpr std::uint32_t ranksPerNode = 32;

double threadSeconds() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

/// Each pair takes a second, so tasks end in the order in which they were sent. A sample has the
/// bundled compiler's seven phases, and 3% of noise.
class SimulatedRanks final : public Channel {
public:
  explicit SimulatedRanks(std::uint32_t ranks) : ranks(ranks) {
    for (const char* phase :
         {"parse", "verify", "deabstract", "dispatch", "schedule", "codegen", "link"})
      for (const Metric metric : {metrics::cpu, metrics::wall})
        series.push_back(intern({.phase = phase, .metric = metric, .unit = "s"}));
  }

  std::uint32_t size() const override { return ranks; }
  void send(std::uint32_t to, std::string bytes) override {
    sent.push_back({to, std::move(bytes)});
  }
  bool isSilent(std::uint32_t) override { return false; }
  void abandon(std::uint32_t, std::string) override {}

  std::optional<Received> poll() override {
    if (sent.empty())
      return std::nullopt;
    const double started = threadSeconds();
    Received answer{sent.front().from, pack(answerTo(unpack(sent.front().bytes)))};
    sent.pop_front();
    ownSeconds += threadSeconds() - started;
    return answer;
  }

  std::size_t tasks = 0;
  double ownSeconds = 0;

private:
  Message answerTo(const Message& request) {
    const auto* task = std::get_if<measure::Task>(&request);
    if (!task)
      return Bye();
    ++tasks;
    measure::TaskResult result{.samplingSeconds = 1.0 * task->rounds};
    for (std::uint32_t round = 0; round < task->rounds; ++round)
      for (const std::uint32_t subject : {0U, task->track.head})
        result.samples.push_back(sampleOf(*task, task->firstRound + round, subject));
    return result;
  }

  Sample sampleOf(const measure::Task& task, std::uint32_t round, std::uint32_t subject) {
    const double seconds = 0.5 * (0.97 + 0.06 * random.unit());
    Sample sample{.task = task.id,
                  .caseIndex = task.track.caseIndex,
                  .head = task.track.head,
                  .mode = task.mode,
                  .round = round,
                  .shard = task.shard,
                  .cores = std::to_string(task.cores.front()),
                  .subject = subject,
                  .started = secondsSince1970(),
                  .totals = {{metrics::cpu, seconds},
                             {metrics::wall, seconds},
                             {metrics::blocked, 0},
                             {metrics::memory, 1e8}}};
    for (const Series* each : series)
      sample.readings.push_back({each, seconds / 7});
    return sample;
  }

  std::uint32_t ranks;
  std::vector<const Series*> series;
  std::deque<Received> sent; ///< `from` is the rank that will answer.
  Random random{1};
};

/// `shards` is few cases of many shards, and `cases` the opposite. `gpus` is like `cases`, but only
/// a quarter of the ranks can do the work, and the others wait.
plan::Experiment experimentOf(std::string_view shape, std::uint32_t ranks) {
  suite::Suite suite{.name = "simulated", .subjects = {{"a"}, {"b"}}};
  const std::uint32_t shards = shape == "shards" ? ranks : 1;
  for (std::uint32_t index = 0; index < 2 * ranks / shards; ++index)
    suite.workloads.push_back({{.generator = "chains"},
                               fmt::format("w{}", index),
                               {},
                               {std::uint64_t{1000} * shards},
                               shards,
                               {"touch", "{output}"}});
  for (suite::WorkloadSpec& workload : suite.workloads) {
    workload.gpus = shape == "gpus" ? 1 : 0;
    workload.measure.maxSamples = 12;
  }
  return plan::makeExperiment(suite, plan::ExperimentSpec());
}

/// Rank 0 has no cores, so that it only coordinates.
std::vector<measure::NodeShare> allowancesOf(std::uint32_t ranks) {
  std::vector<measure::NodeShare> nodeShares(1);
  for (std::uint32_t index = 0; index < ranks; ++index) {
    const std::uint32_t node = index / ranksPerNode;
    measure::NodeShare& rank = nodeShares.emplace_back();
    rank.machine.host = fmt::format("node{}", node);
    rank.memoryBytes = 256e9;
    rank.cores.resize(ranksPerNode);
    std::iota(rank.cores.begin(), rank.cores.end(), 0);
    for (std::uint32_t gpu = 0; node % 2 == 0 && gpu < ranksPerNode / 2; ++gpu)
      rank.gpus.push_back({std::to_string(gpu), fmt::format("GPU-{}", gpu)});
  }
  return nodeShares;
}

void measureRun(std::string_view shape, std::uint32_t ranks) {
  const plan::Experiment experiment = experimentOf(shape, ranks);
  const TempFolder folder;
  store::OpenRun open = store::Store(folder.path(), {}).start(experiment.run);
  SimulatedRanks others(ranks + 1);
  const Descriptor cancellation(::eventfd(0, EFD_CLOEXEC));
  measure::Workspace workspace(IRFARM_BIN_DIR "/irfarm-launcher", cancellation.get());
  Worker own(workspace);
  Progress progress(false);
  RankPool rankPool(others, own, progress, std::chrono::steady_clock::now(), std::nullopt);

  const double started = threadSeconds();
  if (const auto reason =
          Coordinator(experiment, open, Resources(allowancesOf(ranks)), rankPool, progress)
              .sample())
    throw std::runtime_error(*reason);
  fmt::print(R"({{"tasks": {}, "samples": {}, "cpu_s": {}}})"
             "\n",
             others.tasks, open.run().samples.size(),
             threadSeconds() - started - others.ownSeconds);
}

} // namespace
} // namespace irfarm::farm

int main(int argc, char** argv) try {
  const std::string_view shape = argc == 3 ? argv[1] : "";
  if ((shape != "shards" && shape != "cases" && shape != "gpus") || std::stoi(argv[2]) < 1)
    throw std::runtime_error("usage: coordinator_benchmark shards|cases|gpus RANKS");
  irfarm::farm::measureRun(shape, std::stoi(argv[2]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
