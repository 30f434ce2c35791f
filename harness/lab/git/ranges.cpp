// The part of Repository that reads ranges. Unlike git's, ours hold their start, as the baseline.

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/lab/git/repository.h"

#include <algorithm>
#include <fmt/format.h>
#include <ranges>

namespace irfarm::git {
namespace {

/// `A^!` and `A^-N` as `A^N..A`, and anything else as it is.
std::string withDots(const std::string& spec) {
  const std::size_t caret = spec.rfind('^');
  if (caret == std::string::npos || caret == 0)
    return spec;
  const std::string_view suffix = std::string_view(spec).substr(caret + 1);
  const bool namesParent =
      suffix.starts_with('-') && suffix.find_first_not_of("0123456789", 1) == std::string::npos;
  if (suffix != "!" && !namesParent)
    return spec;
  return fmt::format("{0}^{1}..{0}", spec.substr(0, caret), suffix.substr(1));
}

} // namespace

std::vector<Commit> Repository::successors(const Commit& first, const Commit& last) const {
  std::vector<Commit> descendants =
      list({"--topo-order", "--ancestry-path", last.hash, "^" + first.hash});
  std::vector<Commit> line;
  std::string wanted = last.hash;
  for (Commit& commit : std::views::reverse(descendants))
    if (commit.hash == wanted) {
      wanted = commit.parents.at(0);
      line.push_back(std::move(commit));
    }
  std::ranges::reverse(line);
  if (!line.empty())
    line.back() = last; // The depth of WORKTREE is 0.
  return line;
}

std::optional<std::vector<Commit>> Repository::range(const std::string& spec) const {
  if (spec.size() > 2 && spec.ends_with("^@")) {
    std::vector<Commit> parents;
    for (const std::string& parent : require(spec.substr(0, spec.size() - 2)).commit.parents)
      parents.push_back(describe(parent));
    if (parents.empty())
      throw InputError(fmt::format("'{}' is empty: the commit has no parent", printable(spec)));
    return parents;
  }
  const std::string dotted = withDots(spec);
  const std::size_t dots = dotted.find("..");
  if (dots == std::string::npos)
    return std::nullopt;
  const bool isSymmetric = dotted.substr(dots).starts_with("...");
  const auto end = [&](const std::string& name) { return require(name.empty() ? "HEAD" : name); };
  const Revision right = end(dotted.substr(dots + (isSymmetric ? 3 : 2)));
  const Revision left = end(dotted.substr(0, dots));

  const std::optional<Commit> base = mergeBase(left.commit.hash, right.commit.hash);
  const std::string leftName = printable(left.name);
  const std::string rightName = printable(right.name);
  if (!base)
    throw InputError(
        fmt::format("'{}' and '{}' share no history{}", leftName, rightName, shallowHint()));
  if (!isSymmetric && base->hash != left.commit.hash)
    throw InputError(fmt::format(
        "'{0}' is not an ancestor of '{1}'; {2}", leftName, rightName,
        base->hash == right.commit.hash
            ? fmt::format("did you mean '{}..{}'?", rightName, leftName)
            : fmt::format("'{}...{}' takes both sides from where they part", leftName, rightName)));

  std::vector<Commit> commits{base->hash == left.commit.hash ? left.commit : *base};
  for (const Revision* side : {&left, &right})
    std::ranges::move(successors(*base, side->commit), std::back_inserter(commits));
  return commits;
}

std::vector<Revision> Repository::resolve(const std::string& spec) const {
  // A full hash cannot have moved.
  if (const std::optional<Commit> known = wantsFetch ? find(spec) : std::nullopt;
      !known || known->hash != spec)
    fetchIfWanted();
  // The text of `:/text` may hold dots.
  if (std::optional<Commit> commit = spec == worktreeName ? std::nullopt : find(spec))
    return {{spec, std::move(*commit)}};
  std::optional<std::vector<Commit>> commits = range(spec);
  if (!commits)
    return {require(spec)};
  std::vector<Revision> revisions;
  for (Commit& commit : *commits) {
    std::string name = commit.depth == 0 ? std::string(worktreeName) : shortHash(commit.hash);
    revisions.push_back({std::move(name), std::move(commit)});
  }
  return revisions;
}

} // namespace irfarm::git
