#pragma once

#include "harness/judge/comparison.h"
#include "harness/lab/git/repository.h"

namespace irfarm::bisect {

/// Lines that a commit changed, within a function on the path to a cause.
struct TouchedLines {
  std::string function;
  std::string file;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

/// A place where some of the change came in.
struct Blame {
  enum class Kind {
    Confirmed, ///< One commit, which regressed against its parent.
    Hidden,    ///< One of several, all but the last of which could not be measured.
    Gradual,   ///< Several, none of which was shown to regress alone.
  };

  Kind kind = Kind::Confirmed;
  std::vector<git::Commit> commits;  ///< Oldest first.
  git::Commit before;                ///< What the last of them was paired with, unless Gradual.
  std::optional<judge::Row> row;     ///< What that pair showed.
  std::vector<judge::Row> explained; ///< The range's regressed rows that it has a part in.
  std::vector<TouchedLines> touched;
};

struct Skip {
  git::Commit commit;
  std::string reason;
};

/// The search for one regression.
struct Bisection {
  git::Commit good;
  git::Commit bad;
  std::string variant;
  judge::Row target;         ///< The series that was followed, between good and bad.
  std::vector<Blame> blames; ///< Oldest first. Empty with a `fork`, or if it did not show again.
  /// Where good's line left bad's, if that has the change already: good has a gain that bad lacks.
  std::optional<git::Commit> fork;
  std::vector<Skip> skipped;
  std::vector<std::string> workloads; ///< The target's, then others that the culprit accounts for.
  std::size_t probes = 0;
  bool isGain = false; ///< It followed an improvement.

  /// The commit that accounts for the whole change, if one does.
  const git::Commit* culprit() const {
    const bool isSingle = blames.size() == 1 && blames.front().kind == Blame::Kind::Confirmed;
    return isSingle ? &blames.front().commits.front() : nullptr;
  }

  /// The commits of all blames.
  std::vector<git::Commit> candidates() const {
    std::vector<git::Commit> all;
    for (const Blame& blame : blames)
      all.insert(all.end(), blame.commits.begin(), blame.commits.end());
    return all;
  }
};

/// All that `irfarm bisect` found.
struct Inquiry {
  git::Commit good;
  git::Commit bad;
  judge::Comparison ends;                 ///< Of bad against good.
  std::optional<Bisection> bisection;     ///< Absent when nothing regressed.
  std::vector<std::string> others;        ///< Workloads that regressed for some other reason.
  std::vector<std::string> otherVariants; ///< Those that regressed, and were not followed.
  std::size_t builds = 0;
  bool isGain = false; ///< It looked for an improvement, and not a regression.

  /// Whether the ends may hide what it looked for.
  bool isOpen() const { return ends.incomplete() || (!isGain && ends.probablyRegressed()); }
};

} // namespace irfarm::bisect
