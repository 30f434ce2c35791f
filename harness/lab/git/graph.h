#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace irfarm::git {

struct Commit {
  std::string hash;
  std::vector<std::string> parents; ///< The first parent first.
  std::string title;                ///< The first line of its message.
  std::string author;
  double date = 0;         ///< Of committing, in seconds since 1970. It orders nothing.
  std::uint64_t depth = 0; ///< The number of commits on its first-parent line, itself included.
  std::string sources;     ///< For uncommitted work; see Repository::uncommittedSources.
};

/// Commits and their ancestry: a repository's, or made up by a test.
class Graph {
public:
  virtual ~Graph() = default;

  /// Any name that git takes for one commit.
  virtual std::optional<Commit> find(const std::string& name) const = 0;
  /// The commits that `last` has and `first` lacks, each after its parents, and so `last` last.
  virtual std::vector<Commit> between(const std::string& first, const std::string& last) const = 0;
  /// A commit is its own ancestor.
  virtual bool isAncestor(const std::string& older, const std::string& newer) const = 0;
  virtual std::optional<Commit> mergeBase(const std::string& left,
                                          const std::string& right) const = 0;
};

} // namespace irfarm::git
