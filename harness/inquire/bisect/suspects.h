#pragma once

#include "harness/lab/git/repository.h"

#include <map>
#include <span>

namespace irfarm::bisect {

enum class Mark { Good, Bad, Skipped };

/// The commits of a range that may still be the one that made a change.
class Suspects {
public:
  /// `range` has each commit after its parents, and ends with one that is bad. It must outlive
  /// this.
  explicit Suspects(std::span<const git::Commit> range);

  /// Of marks that contradict each other, the one on the older commit stands.
  void mark(const std::map<std::string, Mark>& marks);

  /// Up to `count` commits that cut the suspects into parts as equal as can be. None when only the
  /// bad one and skipped ones are left.
  std::vector<git::Commit> choose(std::size_t count) const;

  /// Oldest first. The last is bad.
  std::vector<git::Commit> remaining() const;

private:
  enum class State { Open, Skipped, Cleared };

  /// The suspects that `commit` contains, itself included.
  std::vector<std::size_t> within(std::size_t commit) const;
  std::vector<std::size_t> weights() const;

  std::span<const git::Commit> range;
  std::vector<std::vector<std::size_t>> parents;
  std::vector<State> states;
  std::size_t bad;
};

/// The commits of `range` on the first-parent line of its last.
std::vector<git::Commit> firstParentsIn(std::span<const git::Commit> range);

} // namespace irfarm::bisect
