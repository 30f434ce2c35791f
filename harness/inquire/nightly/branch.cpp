#include "harness/inquire/nightly/branch.h"

#include "harness/base/support/error.h"
#include "harness/inquire/nightly/progress.h"
#include "harness/lab/git/remotes.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace irfarm::nightly {
namespace {

void fetchCommitsOf(const State& state, const git::Repository& repository,
                    const std::string& head) {
  const std::vector<std::string> wanted = commitsIn(state);
  git::deepen(repository, [&] {
    RememberingGraph graph(repository);
    graph.add(state.commits);
    return std::ranges::all_of(
        wanted, [&](const std::string& each) { return graph.isConnected(each, head); });
  });
  for (const std::string& hash : wanted)
    git::tryFetchCommit(repository, hash);
}

} // namespace

Branch::Branch(const git::Repository& repository, const std::string& name,
               const NightFolder& nightFolder, const suite::Suite& suite,
               const plan::Selection& selection, bool fetches)
    : repository(repository), graph(repository) {
  State own = nightFolder.read();
  const std::vector<State> others = nightFolder.readOthers();
  if (fetches) {
    repository.fetch();
    const std::string tip = repository.fetchedTip(name).hash;
    for (const State& each : own.head.empty() ? std::span(others) : std::span<const State>(&own, 1))
      fetchCommitsOf(each, repository, tip);
  }
  // Only now, since a deeper clone gives it another depth.
  head = repository.fetchedTip(name);
  if (fetches && (head.hash == own.head || std::ranges::count(others, head.hash, &State::head) > 0))
    if (const std::optional<std::string> why = git::whyStuck(repository, name, head.hash))
      throw InputError(fmt::format("the night cannot see new commits in {}: {}",
                                   repository.folder().string(), *why));
  graph.add(own.commits);
  for (const State& other : others)
    graph.add(other.commits);
  state = progressFor(casesOf(suite, selection), std::move(own), others, graph, head.hash);
}

std::vector<std::string> Branch::commitsToBuild() const {
  std::set hashes{head.hash};
  for (const std::string& hash : commitsIn(state)) {
    for (const git::Commit& commit : graph.between(hash, head.hash)) {
      hashes.insert(commit.hash);
      hashes.insert(commit.parents.begin(), commit.parents.end());
    }
    if (repository.find(hash))
      hashes.insert(hash);
  }
  return {hashes.begin(), hashes.end()};
}

} // namespace irfarm::nightly
