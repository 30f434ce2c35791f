#include "harness/inquire/history/simulated_store.h"

#include "harness/base/support/hash.h"
#include "harness/lab/git/repository.h"
#include "harness/store/run_file.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::history {

using namespace model;

Subject madeUpCommit(std::uint64_t depth, const std::string& branch) {
  const std::string title = fmt::format("Commit {} of {}", depth, branch);
  const std::string hash = fmt::format("{0:016x}{0:016x}{1:08x}", hashBytes(title), depth);
  // Dates run backwards, so that nothing can lean on them.
  return {.name = git::shortHash(hash),
          .commit = hash,
          .title = title,
          .date = 2e9 - static_cast<double>(depth),
          .depth = depth};
}

Run SimulatedStore::add(Purpose purpose, std::vector<Subject> subjects) {
  Run run = plan;
  run.header.id = fmt::format("simulated-{:05}", ++count);
  run.header.suite = "simulated";
  run.header.suitePath = "simulated.toml";
  run.header.started = count;
  run.header.purpose = purpose;
  run.subjects = std::move(subjects);
  judge::simulate(
      run, [&](Sample& sample, double) { cost(sample, run.subjects[sample.subject]); },
      noise ? std::optional(noise->fork(count)) : std::nullopt);
  fs::create_directories(folder);
  store::publishRunFile(folder / (run.header.id + ".h5"), run);
  return run;
}

Run SimulatedStore::addCommits(Purpose purpose, const std::vector<std::uint64_t>& depths) {
  std::vector<Subject> subjects(depths.size());
  std::ranges::transform(depths, subjects.begin(),
                         [](std::uint64_t depth) { return madeUpCommit(depth); });
  return add(purpose, std::move(subjects));
}

History SimulatedStore::history(const Query& query) const {
  return buildHistory({folder, [](const std::string& text) { throw std::runtime_error(text); }},
                      query);
}

} // namespace irfarm::history
