// How each phase of the bundled compiler grows. Every iteration is a fresh irfarm-compile, so that
// no size inherits a warm heap, and the time is the phase's own CPU time.

#include "harness/base/support/files.h"
#include "harness/define/generate/generate.h"

#include <algorithm>
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <fstream>
#include <nlohmann/json.hpp>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irfarm {
namespace {

struct Subject {
  std::string phase;
  std::string shape;
  std::string family;
  generate::Params params;
  std::vector<std::string> flags;
  bool isQuadratic = false;
};

/// Returns the ops written, of which the families print one on a line.
std::int64_t writeInput(const Subject& subject, std::uint64_t size, const fs::path& path) {
  generate::emit({.family = subject.family, .size = size, .params = subject.params},
                 openFile(path, O_WRONLY | O_CREAT | O_TRUNC).get());
  std::ifstream text(path);
  std::int64_t ops = 0;
  for (std::string line; std::getline(text >> std::ws, line);)
    ops += line.find_first_of("/!^}") != 0;
  return ops;
}

struct Cost {
  std::map<std::string, double> seconds;
  double peakBytes;
};

Cost compile(const Subject& subject, const fs::path& input) {
  const fs::path metrics = input.string() + ".json";
  std::vector<std::string> words{fs::path(IRFARM_BIN_DIR) / "irfarm-compile",
                                 input,
                                 "--metrics",
                                 metrics,
                                 "--stop-after",
                                 subject.phase};
  words.insert(words.end(), subject.flags.begin(), subject.flags.end());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  int status = -1;
  rusage usage{};
  if (::posix_spawn(&child, argv[0], nullptr, nullptr, argv.data(), environ) != 0 ||
      ::wait4(child, &status, 0, &usage) < 0 || status != 0)
    throw std::runtime_error("irfarm-compile failed on " + subject.family);
  Cost cost{.peakBytes = 1024.0 * static_cast<double>(usage.ru_maxrss)};
  const nlohmann::json report = nlohmann::json::parse(readFile(metrics));
  for (const nlohmann::json& phase : report.at("phases"))
    cost.seconds[phase.at("name")] = phase.at("cpu_s");
  return cost;
}

void measure(benchmark::State& state, const Subject& subject) {
  const TempFolder folder;
  const fs::path input = folder.path() / "input.mlir";
  constexpr std::int64_t probe = 200;
  const std::int64_t probeOps = writeInput(subject, 1 + probe, input);
  const std::int64_t leastOps = writeInput(subject, 1, input);
  const double startupBytes = compile(subject, input).peakBytes;
  const std::int64_t size = 1 + (state.range(0) - leastOps) * probe / (probeOps - leastOps);
  const std::int64_t ops = writeInput(subject, std::max<std::int64_t>(size, 1), input);

  double ofParse = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const Cost cost = compile(subject, input);
    state.SetIterationTime(cost.seconds.at(subject.phase));
    ofParse += cost.seconds.at(subject.phase) / cost.seconds.at("parse");
    state.counters["net_bytes"] = cost.peakBytes - startupBytes;
  }
  state.counters["of_parse"] = {ofParse, benchmark::Counter::kAvgIterations};
  state.counters["ops"] = static_cast<double>(ops);
  state.SetComplexityN(ops);
}

const std::vector<Subject> subjects{
    {"verify", "paths", "inner-refs", {}, {"--threads=2"}},
    {"verify", "wide", "inner-refs", {{"shape", "wide"}}, {"--threads=2"}},
    {"verify", "deep", "inner-refs", {{"shape", "deep"}}, {"--threads=2"}},
    {"verify", "loops", "inner-refs", {{"shape", "loops"}}, {"--threads=2"}},
    {"verify", "legacy", "inner-refs", {}, {"--threads=2", "--legacy=verifier"}, true},
    {"deabstract", "wide", "abstractions", {{"flow", "diamonds"}}},
    {"deabstract", "deep", "abstractions", {{"nesting", "50"}, {"depth", "16"}, {"markers", "8"}}},
    {"deabstract", "loops", "abstractions", {{"flow", "loops"}}},
    {"deabstract", "memrefs", "slots"},
    {"deabstract", "calls", "calls", {{"fanout", "1"}}},
    {"schedule", "wide", "async-loops", {{"shape", "wide"}}},
    {"schedule", "deep", "async-loops", {{"shape", "deep"}}},
    {"schedule", "loops", "async-loops"},
    {"schedule", "branches", "abstractions", {{"flow", "diamonds"}}},
    {"schedule", "nested", "async-loops", {{"depth", "8"}}}};

} // namespace
} // namespace irfarm

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  for (const irfarm::Subject& subject : irfarm::subjects)
    benchmark::RegisterBenchmark((subject.phase + "/" + subject.shape).c_str(), irfarm::measure,
                                 subject)
        ->RangeMultiplier(10)
        ->Range(subject.isQuadratic ? 300 : 10'000, subject.isQuadratic ? 30'000 : 1'000'000)
        ->MinTime(0.1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond)
        // The library would choose a curve by this process's CPU time, not the compiler's.
        ->Complexity(subject.isQuadratic ? benchmark::oNSquared : benchmark::oN);
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
