#pragma once

// Writes runs of made-up commits with the real sampling, for tests and benchmarks.

#include "harness/inquire/history/history.h"
#include "harness/judge/simulation.h"

namespace irfarm::history {

/// The commit at `depth` on some branch, under its short hash.
model::Subject madeUpCommit(std::uint64_t depth, const std::string& branch = "main");

class SimulatedStore {
public:
  /// Sets what a sample of that subject costs.
  using Cost = std::function<void(model::Sample&, const model::Subject&)>;

  explicit SimulatedStore(fs::path folder) : folder(std::move(folder)) {}

  /// Measures the subjects on the settings below, and publishes that as the newest run.
  model::Run add(model::Purpose purpose, std::vector<model::Subject> subjects);
  /// As above, with commits of the main branch.
  model::Run addCommits(model::Purpose purpose, const std::vector<std::uint64_t>& depths);

  History history(const Query& query = {}) const;

  fs::path folder;
  Cost cost;
  /// Its workloads and cases are measured.
  model::Run plan = judge::blankRun({}, 1, {100});
  /// With it, CPU times carry the recorded noise.
  std::optional<Random> noise;

private:
  std::uint32_t count = 0;
};

} // namespace irfarm::history
