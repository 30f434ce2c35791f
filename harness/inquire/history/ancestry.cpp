#include "harness/inquire/history/ancestry.h"

#include "harness/base/support/error.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace irfarm::history {

using model::Purpose;
using model::Subject;
using store::Entry;

namespace {

/// A run's commits, deepest first. A night's are its head and then its base, whatever their depths,
/// as a forced push may have shortened the line.
std::vector<const Subject*> commitsOf(const model::Run& run) {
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

/// A shallow clone counts depths from where it was cut, which differs from clone to clone. This
/// shifts each run's depths to agree with those known, at a commit that they share.
struct AlignedDepths {
  std::unordered_map<std::string, std::int64_t> depths;
  std::optional<std::int64_t> shift; ///< Of the last run added.
  bool isUniform = true;

  void add(const model::Run& run) {
    const std::vector<const Subject*> commits = commitsOf(run);
    const auto shared = std::ranges::find_if(
        commits, [&](const Subject* subject) { return depths.contains(subject->commit); });
    const std::int64_t own = shared == commits.end()
                                 ? shift.value_or(0)
                                 : of(*shared) - static_cast<std::int64_t>((*shared)->depth);
    isUniform &= shift.value_or(own) == own;
    shift = own;
    for (const Subject* subject : commits)
      depths.try_emplace(subject->commit, static_cast<std::int64_t>(subject->depth) + own);
  }

  std::int64_t of(const Subject* subject) const { return depths.at(subject->commit); }
};

bool holdsCommitOf(const git::Repository& repository, const model::Run& run) {
  return std::ranges::any_of(run.subjects, [&](const Subject& subject) {
    return !subject.commit.empty() && repository.find(subject.commit);
  });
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

std::optional<git::Repository> repositoryOf(const model::Run& run) {
  std::optional<git::Repository> stored = repositoryAt(run.header.repository);
  if (stored && holdsCommitOf(*stored, run))
    return stored;
  std::optional<git::Repository> here = repositoryAt(".");
  return here && holdsCommitOf(*here, run) ? here : stored;
}

std::vector<git::Repository> repositoriesOf(std::span<const Entry> runs) {
  std::vector<git::Repository> repositories;
  std::set<std::string> tried;
  for (const Entry& entry : runs)
    if (tried.insert(entry.run.header.repository).second)
      if (std::optional<git::Repository> repository = repositoryOf(entry.run))
        repositories.push_back(std::move(*repository));
  return repositories;
}

Ancestry::Ancestry(std::span<const Entry> runs, const std::string& branch) {
  if (const std::vector<git::Repository> found = repositoriesOf(runs); !found.empty())
    folder = repository.emplace(found.front()).folder();
  if (!repository && !branch.empty())
    throw InputError(fmt::format("--branch needs the repository {}, which is not there; a clone "
                                 "that has its commits serves too, as the working folder",
                                 runs.front().run.header.repository));
  if (repository && !followGit(runs, branch)) {
    repository.reset();
    line.clear();
    positions.clear();
  }
  if (!repository || repository->isShallow())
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
  std::vector<const model::Run*> nights;
  std::vector<const model::Run*> others;
  for (const Entry& entry : runs)
    (entry.run.header.purpose == Purpose::Night ? nights : others).push_back(&entry.run);
  std::ranges::sort(others, std::greater(), [](const model::Run* run) {
    return std::pair(run->subjects.size(), run->header.started);
  });
  AlignedDepths aligned{{positions.begin(), positions.end()}};
  for (const auto& group : {nights, others})
    for (const model::Run* run : group)
      aligned.add(*run);

  std::map<std::int64_t, std::string> byDepth;
  for (const std::string& commit : line)
    byDepth[aligned.depths.at(commit)] = commit;
  // Nights are taken newest first. An older night's commit that is as deep as a newer one's was
  // rebased away, and is left out.
  for (const model::Run* run : nights)
    for (const Subject* subject : commitsOf(*run))
      if (byDepth.empty() || aligned.of(subject) < byDepth.begin()->first)
        byDepth[aligned.of(subject)] = subject->commit;
  const auto isOnLine = [&](const Subject* subject) {
    const auto found = byDepth.find(aligned.of(subject));
    return found != byDepth.end() && found->second == subject->commit;
  };
  for (const model::Run* run : others) {
    std::vector<const Subject*> commits = commitsOf(*run);
    // Beside nights, a run that does not end on their line may be of any branch.
    if (!nights.empty() && run->header.purpose != Purpose::Confirm && !isOnLine(commits.front()))
      continue;
    std::ranges::reverse(commits);
    for (const Subject* subject : commits) {
      const bool isRuledOutByGit = repository && aligned.of(subject) > 0;
      if (!isOnLine(subject) &&
          (isRuledOutByGit || !byDepth.emplace(aligned.of(subject), subject->commit).second))
        break;
    }
  }

  const std::int64_t shift = aligned.shift.value_or(0);
  arePositionsDepths = aligned.isUniform && shift <= 0;
  const std::int64_t lift =
      arePositionsDepths ? -shift : std::max<std::int64_t>(0, 1 - byDepth.begin()->first);
  for (const auto& [depth, commit] : byDepth)
    positions[commit] = static_cast<std::uint64_t>(depth + lift);
  if (repository && byDepth.begin()->first < 1)
    cloneStart = positions.at(line.front());
}

std::uint64_t Ancestry::positionOf(const std::string& commit) const {
  const auto found = positions.find(commit);
  return found == positions.end() ? 0 : found->second;
}

std::uint64_t Ancestry::arrivalOf(const std::string& commit, std::uint64_t depth) const {
  if (const std::uint64_t position = positionOf(commit))
    return position;
  if (!repository || !repository->find(commit)) {
    const auto isTaken = [&](const auto& each) { return each.second == depth; };
    const bool isPlaced = arePositionsDepths && (!repository || depth < cloneStart) &&
                          std::ranges::none_of(positions, isTaken);
    return isPlaced ? depth : 0;
  }
  if (!repository->isAncestor(commit, line.back()))
    return 0;
  const auto merge = std::ranges::partition_point(
      line, [&](const std::string& each) { return !repository->isAncestor(commit, each); });
  return positionOf(*merge);
}

} // namespace irfarm::history
