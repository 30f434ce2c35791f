#include "harness/lab/simulated_lab.h"

#include "harness/base/support/stopping.h"
#include "harness/judge/simulation.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::lab {

using Kind = Patch::Kind;

SimulatedLab::SimulatedLab(Random random) : random(random) {
  patches.emplace_back();
  head = add({}, 0);
}

// Hashes count up, so a commit's is greater than those of its ancestors.
std::string SimulatedLab::add(std::vector<std::string> parents, std::size_t patch) {
  Node node = parents.empty() ? Node() : nodes.at(parents.front());
  node.commit = {.hash = fmt::format("{:012}", nodes.size()),
                 .parents = std::move(parents),
                 .depth = node.commit.depth + 1};
  node.commit.title = std::to_string(patch);
  node.patch = patch;
  node.isGone = node.isCached = false;
  const auto [kind, workload, factor] = patches[patch];
  node.costs[workload] *= factor;
  if (kind == Kind::BreaksCase || kind == Kind::MendsCase)
    node.fails[workload] = kind == Kind::BreaksCase;
  if (kind == Kind::BreaksBuild || kind == Kind::MendsBuild)
    node.builds = kind == Kind::MendsBuild;
  return nodes.emplace(node.commit.hash, node).first->first;
}

void SimulatedLab::commit(const Patch& patch, bool isMerged) {
  patches.push_back(patch);
  const std::size_t own = patches.size() - 1;
  if (!isMerged) {
    head = add({head}, own);
    return;
  }
  const std::string branch = add({add({add({head}, 0)}, own)}, 0);
  head = add({add({head}, 0), branch}, own);
}

void SimulatedLab::rebase(std::size_t count, bool losesOld) {
  std::vector<std::size_t> moved;
  for (; moved.size() < count && nodes.at(head).commit.parents.size() == 1;
       head = nodes.at(head).commit.parents.front()) {
    moved.push_back(nodes.at(head).patch);
    nodes.at(head).isGone = losesOld;
    nodes.at(head).isCached &= random.below(2) == 0;
  }
  for (; !moved.empty(); moved.pop_back())
    head = add({head}, moved.back());
}

namespace {

/// Walks back from both until nothing is left that only `last` has. Returns those, the oldest
/// first.
std::vector<std::string> onlyIn(const std::map<std::string, SimulatedLab::Node>& nodes,
                                const std::string& first, const std::string& last) {
  std::map<std::string, bool> isShared{{last, false}};
  isShared[first] = true;
  std::vector<std::string> found;
  while (std::ranges::any_of(isShared, [](const auto& each) { return !each.second; })) {
    const auto newest = isShared.extract(std::prev(isShared.end()));
    if (!newest.mapped())
      found.push_back(newest.key());
    for (const std::string& parent : nodes.at(newest.key()).commit.parents)
      isShared[parent] |= newest.mapped();
  }
  std::ranges::reverse(found);
  return found;
}

} // namespace

std::set<std::size_t> SimulatedLab::patchesBetween(const std::string& first,
                                                   const std::string& last) const {
  std::set<std::size_t> found;
  for (const std::string& hash : onlyIn(nodes, first.empty() ? nodes.begin()->first : first, last))
    found.insert(nodes.at(hash).patch);
  return found;
}

std::optional<git::Commit> SimulatedLab::find(const std::string& name) const {
  const std::size_t tilde = name.find('~');
  auto node = nodes.find(name.substr(0, tilde));
  if (node == nodes.end() || node->second.isGone)
    return std::nullopt;
  for (int back = tilde == std::string::npos ? 0 : std::stoi(name.substr(tilde + 1)); back > 0;
       --back) {
    if (node->second.commit.parents.empty())
      return std::nullopt;
    node = nodes.find(node->second.commit.parents.front());
  }
  return node->second.commit;
}

std::vector<git::Commit> SimulatedLab::between(const std::string& first,
                                               const std::string& last) const {
  std::vector<git::Commit> commits;
  for (const std::string& hash : onlyIn(nodes, first, last))
    commits.push_back(nodes.at(hash).commit);
  return commits;
}

bool SimulatedLab::isAncestor(const std::string& older, const std::string& newer) const {
  return onlyIn(nodes, newer, older).empty();
}

std::optional<git::Commit> SimulatedLab::mergeBase(const std::string& left,
                                                   const std::string& right) const {
  const std::vector<std::string> own = onlyIn(nodes, right, left);
  return nodes.at(own.empty() ? left : nodes.at(own.front()).commit.parents.front()).commit;
}

std::shared_ptr<const model::Run> SimulatedLab::measure(const std::vector<git::Commit>& given,
                                                        const Request& request) {
  requests.push_back(request);
  const bool isControl = request.purpose == model::Purpose::Control;
  std::vector<git::Commit> commits = isControl ? std::vector(2, given.front()) : given;
  for (const std::string& hash : given.empty() ? ownSubjects : std::vector<std::string>())
    commits.push_back(nodes.at(hash).commit);
  if (runsUntilKilled-- == 0)
    throw Stopped("was killed");
  auto run = std::make_shared<model::Run>(
      model::Run{.header = {.finished = secondsPerRun, .complete = true}});
  for (std::uint32_t index = 0; index < (isControl ? 1 : workloadCount); ++index) {
    if (!request.named.empty() && !request.named.front().empty() &&
        std::ranges::count(request.named, names[index] + "/1") +
                std::ranges::count(request.named, names[index]) ==
            0)
      continue;
    run->cases.push_back(
        {.workload = static_cast<std::uint32_t>(run->workloads.size()), .size = 1});
    model::Workload& workload =
        run->workloads.emplace_back(model::Workload{.name = names[index],
                                                    .minSamples = request.maxSamples == 1 ? 1U : 6U,
                                                    .maxSamples = request.maxSamples});
    if (!request.focus.phase.empty())
      std::tie(workload.focusPhase, workload.focusMetric, workload.threshold) =
          std::tie(request.focus.phase, request.focus.metric, request.focus.threshold);
  }
  for (const git::Commit& commit : commits) {
    Node& node = nodes.at(commit.hash);
    node.isCached =
        node.builds && commit.depth >= oldestBuildable && (node.isCached || !node.isGone);
    run->subjects.push_back({.name = commit.hash,
                             .commit = commit.hash,
                             .buildError = node.isCached ? "" : "exited with status 1"});
  }
  // Those that were built come first.
  for (auto next = run->subjects.begin(), each = next; each != run->subjects.end(); ++each)
    if (each->isBuilt())
      std::rotate(next++, each, each + 1);
  const bool flakes = request.purpose == model::Purpose::Night &&
                      static_cast<double>(random.below(1000)) < 1000 * flakeChance;
  judge::simulate(
      *run,
      [&](model::Sample& sample, double) {
        const std::string& hash = run->subjects[sample.subject].commit;
        const auto workload =
            std::ranges::find(names, run->workloadOf(sample.track()).name) - names.begin();
        sample.totals[metrics::cpu] = speed * nodes.at(hash).costs[workload];
        sample.writes = model::Writes::Private;
        sample.fitsCache = true;
        if (nodes.at(hash).fails[workload] || hash == failingCommit ||
            (flakes && hash == head && sample.caseIndex == 0))
          sample.status = model::Status::Failed;
      },
      random.fork(random.below(1U << 31)));
  return run;
}

} // namespace irfarm::lab
