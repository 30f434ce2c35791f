#pragma once

// All that irfarm asks of git: what a name stands for, which commits lie between two, and a commit
// for uncommitted work. It runs the git program, and names reach that as arguments, never as
// options or through a shell.

#include "harness/base/support/files.h"
#include "harness/base/support/process.h"
#include "harness/lab/git/graph.h"

#include <memory>
#include <vector>

namespace irfarm::git {

/// A commit, and what to call it.
struct Revision {
  std::string name;
  Commit commit;
};

/// The revision that stands for uncommitted work.
inline constexpr std::string_view worktreeName = "WORKTREE";

/// What reports call a commit that has no other name.
inline std::string shortHash(const std::string& hash) { return hash.substr(0, 12); }

/// A repository on this machine. Its work tree, index and branches are never changed. Methods throw
/// InputError with git's own reason.
class Repository final : public Graph {
public:
  /// The one that `folder` is in.
  explicit Repository(const fs::path& folder);

  /// Absolute: the top of its work tree, or itself if it is bare.
  const fs::path& folder() const { return root; }

  std::optional<Commit> find(const std::string& name) const override;
  /// As `find`, with WORKTREE too, and an error that names what was not found.
  Revision require(const std::string& name) const;

  /// One revision, under the name as given, or a range, oldest first and under short hashes. `A..B`
  /// is A and its first-parent successors through B.
  std::vector<Revision> resolve(const std::string& spec) const;

  std::vector<Commit> between(const std::string& first, const std::string& last) const override;
  /// The hashes of `tip` and its first-parent ancestors, oldest first.
  std::vector<std::string> firstParentLine(const std::string& tip) const;
  bool isAncestor(const std::string& older, const std::string& newer) const override;
  std::optional<Commit> mergeBase(const std::string& left, const std::string& right) const override;

  /// What `after` changed, with every line of each changed file.
  std::string wholeDiff(const std::string& before, const std::string& after) const;

  /// Fetches every remote, if there is any, and never asks for a password.
  void fetch() const;
  /// The tip of `branch` as last fetched: that of its upstream, where it has one. An empty name is
  /// the branch that is checked out.
  Commit fetchedTip(const std::string& branch) const;

  /// Keeps the untracked files of `folder`, such as a store, out of WORKTREE.
  void leaveOut(const fs::path& folder);
  /// Where WORKTREE's objects go, so that none enters the repository. By default they are
  /// temporary.
  void keepUncommittedIn(const fs::path& folder) { uncommitted = folder; }
  /// Changes when the work tree is edited, but not when a report or a log appears in it.
  std::string uncommittedSources() const;
  /// For a mirror of ours: fetches once, before the first `resolve` or when a name is not found.
  void fetchOnDemand() { wantsFetch = true; }

  /// Whether old commits were left out of the clone. Depths then count from where it was cut.
  bool isShallow() const;

private:
  /// A command that also sees WORKTREE's objects.
  Process git(const std::vector<std::string>& arguments) const;
  const fs::path& uncommittedFolder() const;
  /// The hash of the commit that `name` stands for, or else nothing and maybe git's reason.
  std::optional<std::string> lookUp(const std::string& name, std::string* reason = nullptr) const;
  std::string requireHash(const std::string& name) const;
  /// What `git rev-list` selects with `arguments`, parents first.
  std::vector<Commit> list(std::vector<std::string> arguments) const;
  Commit describe(const std::string& hash) const;
  /// The first-parent line of `last`, as far back as it descends from `first`, and without that.
  std::vector<Commit> successors(const Commit& first, const Commit& last) const;
  std::optional<std::vector<Commit>> range(const std::string& spec) const;
  /// False if no fetch was due.
  bool fetchIfWanted() const;
  std::string shallowHint() const;

  fs::path root;
  bool isBare = false;
  std::vector<fs::path> leftOut;
  mutable fs::path uncommitted;
  mutable std::shared_ptr<TempFolder> temporary;
  mutable bool hasSnapshot = false;
  mutable bool wantsFetch = false;
};

} // namespace irfarm::git
