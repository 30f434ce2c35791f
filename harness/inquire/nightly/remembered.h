#pragma once

#include "harness/inquire/nightly/state.h"

#include <map>

namespace irfarm::nightly {

/// A repository's commits, and those that it has lost. The build of a lost one may still be in the
/// cache. It is an ancestor of nothing, and ranges start from its nearest ancestor that is left.
class RememberingGraph final : public git::Graph {
public:
  explicit RememberingGraph(const git::Graph& actual) : actual(actual) {}

  void add(const std::vector<Remembered>& commits);
  /// Keeps in `state` what would be needed if its commits were lost.
  void remember(State& state) const;
  /// Whether the repository shows how that commit and `head` are related.
  bool isConnected(const std::string& commit, const std::string& head) const;

  std::optional<git::Commit> find(const std::string& name) const override;
  std::vector<git::Commit> between(const std::string& first,
                                   const std::string& last) const override;
  bool isAncestor(const std::string& older, const std::string& newer) const override;
  std::optional<git::Commit> mergeBase(const std::string& left,
                                       const std::string& right) const override;

private:
  const std::optional<git::Commit>& findActual(const std::string& name) const;
  /// The commit itself, or its nearest ancestor that is left, or nothing.
  std::string standIn(const std::string& hash) const;

  const git::Graph& actual;
  std::map<std::string, Remembered> remembered;
  // Thousands of cases ask about the same few commits.
  mutable std::map<std::string, std::optional<git::Commit>> found;
  mutable std::map<std::pair<std::string, std::string>, std::optional<git::Commit>> mergeBases;
};

} // namespace irfarm::nightly
