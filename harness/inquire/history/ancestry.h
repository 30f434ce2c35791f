#pragma once

#include "harness/inquire/history/history.h"
#include "harness/lab/git/repository.h"

#include <unordered_map>

namespace irfarm::history {

/// Nothing if `folder` is in no repository, or there is no git.
std::optional<git::Repository> repositoryAt(const fs::path& folder);
/// The one that a run's commits came from. If that is gone or lacks them, the working folder's
/// stands in when it has one of them, as after a move or on another machine.
std::optional<git::Repository> repositoryOf(const model::Run& run);
/// Those of `runs` that can be found, in their order.
std::vector<git::Repository> repositoriesOf(std::span<const store::Entry> runs);

/// The first-parent line that a suite's history follows.
class Ancestry {
public:
  /// `runs` are outlines, newest first. Throws InputError if `branch` cannot be found.
  Ancestry(std::span<const store::Entry> runs, const std::string& branch);

  Order order() const { return repository ? Order::Git : Order::Depth; }

  /// Of the repository that has the runs' commits, or empty.
  fs::path folder;
  /// Whether the line goes on past the start of a shallow clone, by stored depths.
  bool isPastClone() const { return cloneStart > 1; }

  /// Counts from 1. It is 0 for a commit off the line.
  std::uint64_t positionOf(const std::string& commit) const;
  /// As `positionOf`, but for any commit that the line has: one from a merged branch takes its
  /// merge's position. Without a repository, `depth` is all there is to go by.
  std::uint64_t arrivalOf(const std::string& commit, std::uint64_t depth) const;

private:
  bool followGit(std::span<const store::Entry> runs, const std::string& branch);
  /// Continues the line, if there is one, to older commits.
  void followDepths(std::span<const store::Entry> runs);
  void follow(const std::string& tip);

  std::optional<git::Repository> repository;
  std::vector<std::string> line; ///< With a repository only.
  std::unordered_map<std::string, std::uint64_t> positions;
  std::uint64_t cloneStart = 1; ///< The position of the first of `line`.
  bool arePositionsDepths = true;
};

} // namespace irfarm::history
