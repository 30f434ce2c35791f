#include "harness/history/ancestry.h"

#include "harness/support/error.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace irfarm::history {

using record::Purpose;
using record::Subject;
using store::Entry;

namespace {

/// A run's commits, deepest first. A night's are its head and then its base, whatever their depths,
/// as a forced push may have shortened the line.
std::vector<const Subject*> commitsOf(const record::Run& run) {
  std::vector<const Subject*> commits;
  for (const Subject& subject : run.subjects)
    if (subject.depth > 0)
      commits.push_back(&subject);
  if (run.header.purpose == Purpose::Night && std::ranges::all_of(commits, &Subject::isBuilt))
    std::ranges::reverse(commits);
  else
    std::ranges::sort(commits, std::greater(), &Subject::depth);
  return commits;
}

} // namespace

std::optional<git::Repository> repositoryAt(const fs::path& folder) {
  try {
    if (std::error_code ignored; !fs::exists(folder, ignored))
      return std::nullopt;
    return git::Repository(folder);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<git::Repository> repositoriesOf(std::span<const Entry> runs) {
  std::vector<git::Repository> repositories;
  std::set<std::string> tried;
  for (const Entry& entry : runs)
    if (tried.insert(entry.run.header.repository).second)
      if (std::optional<git::Repository> repository = repositoryAt(entry.run.header.repository))
        repositories.push_back(std::move(*repository));
  return repositories;
}

Ancestry::Ancestry(std::span<const Entry> runs, const std::string& branch) {
  if (const std::vector<git::Repository> found = repositoriesOf(runs); !found.empty())
    repository = found.front();
  if (!repository && !branch.empty())
    throw InputError(fmt::format("--branch needs the repository {}, which is not there",
                                 runs.front().run.header.repository));
  if (repository && followGit(runs, branch))
    return;
  repository.reset();
  positions.clear();
  followDepths(runs);
}

void Ancestry::follow(const std::string& tip) {
  line = repository->firstParentLine(tip);
  positions.clear();
  for (std::size_t index = 0; index < line.size(); ++index)
    positions[line[index]] = index + 1;
}

bool Ancestry::followGit(std::span<const Entry> runs, const std::string& branch) {
  if (!branch.empty()) {
    const git::Commit fetched = repository->fetchedTip(branch);
    const std::optional<git::Commit> local = repository->find(branch);
    follow(local && repository->isAncestor(fetched.hash, local->hash) ? local->hash : fetched.hash);
    return true;
  }
  const auto night = std::ranges::find(runs, Purpose::Night,
                                       [](const Entry& entry) { return entry.run.header.purpose; });
  const std::string& newest = commitsOf((night == runs.end() ? runs[0] : *night).run)[0]->commit;
  if (const std::optional<git::Commit> checkedOut = repository->find("HEAD")) {
    follow(checkedOut->hash);
    std::set<std::string> measured;
    for (const Entry& entry : runs)
      for (const Subject* subject : commitsOf(entry.run))
        if (positionOf(subject->commit) > 0)
          measured.insert(subject->commit);
    if (measured.contains(newest) || (night == runs.end() && measured.size() > 1))
      return true;
  }
  if (!repository->find(newest))
    return false;
  follow(newest);
  return true;
}

void Ancestry::followDepths(std::span<const Entry> runs) {
  std::map<std::uint64_t, std::string> byDepth;
  std::vector<const record::Run*> others;
  // Going back through the nights, a commit that is no shallower than a later one was rebased away.
  for (const Entry& entry : runs) {
    if (entry.run.header.purpose != Purpose::Night)
      others.push_back(&entry.run);
    else
      for (const Subject* subject : commitsOf(entry.run))
        if (byDepth.empty() || subject->depth < byDepth.begin()->first)
          byDepth[subject->depth] = subject->commit;
  }
  const bool hasNights = !byDepth.empty();
  std::ranges::sort(others, std::greater(), [](const record::Run* run) {
    return std::pair(run->subjects.size(), run->header.started);
  });
  for (const record::Run* run : others) {
    std::vector<const Subject*> commits = commitsOf(*run);
    const auto isOnLine = [&](const Subject* subject) {
      const auto found = byDepth.find(subject->depth);
      return found != byDepth.end() && found->second == subject->commit;
    };
    // Beside nights, a run that does not end on their line may be of any branch.
    if (hasNights && run->header.purpose != Purpose::Confirm && !isOnLine(commits.front()))
      continue;
    std::ranges::reverse(commits);
    for (const Subject* subject : commits)
      if (!isOnLine(subject) && !byDepth.emplace(subject->depth, subject->commit).second)
        break;
  }
  for (const auto& [depth, commit] : byDepth)
    positions[commit] = depth;
}

std::uint64_t Ancestry::positionOf(const std::string& commit) const {
  const auto found = positions.find(commit);
  return found == positions.end() ? 0 : found->second;
}

std::uint64_t Ancestry::arrivalOf(const std::string& commit, std::uint64_t depth) const {
  if (const std::uint64_t position = positionOf(commit))
    return position;
  if (!repository) {
    const auto isTaken = [&](const auto& each) { return each.second == depth; };
    return std::ranges::any_of(positions, isTaken) ? 0 : depth;
  }
  if (!repository->find(commit) || !repository->isAncestor(commit, line.back()))
    return 0;
  const auto merge = std::ranges::partition_point(
      line, [&](const std::string& each) { return !repository->isAncestor(commit, each); });
  return positionOf(*merge);
}

} // namespace irfarm::history
