#include "harness/lab/git/repository.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/lab/git/command.h"
#include "harness/lab/git/snapshot.h"

#include <fmt/format.h>
#include <unordered_map>
#include <unordered_set>

namespace irfarm::git {
namespace {

/// On a node without a network, a fetch may hang rather than fail.
constexpr double refreshSeconds = 120;

using Depths = std::unordered_map<std::string, std::uint64_t>;

/// The depths of `hashes` at least, with one process however many they are.
Depths depthsOf(const fs::path& root, const std::vector<std::string>& hashes) {
  if (hashes.empty())
    return {};
  if (hashes.size() == 1)
    return {{hashes[0],
             std::stoull(ask(root, {"rev-list", "--count", "--first-parent", hashes[0], "--"}))}};
  Process git = command(
      root, {"rev-list", "--first-parent", "--parents", "--topo-order", "--reverse", "--stdin"});
  for (const std::string& hash : hashes)
    git.input.append(hash).push_back('\n');
  Depths depths;
  for (const std::string& line : records(outputOf(git))) {
    const std::vector<std::string> words = records(line, ' ');
    const std::uint64_t below = words.size() > 1 ? depths[words[1]] : 0;
    depths[words[0]] = below + 1;
  }
  return depths;
}

/// `commits` has parents first.
void setDepths(const fs::path& root, std::vector<Commit>& commits) {
  std::unordered_set<std::string_view> seen;
  std::vector<std::string> outside;
  for (const Commit& commit : commits) {
    if (!commit.parents.empty() && seen.insert(commit.parents[0]).second)
      outside.push_back(commit.parents[0]);
    seen.insert(commit.hash);
  }
  Depths depths = depthsOf(root, outside);
  for (Commit& commit : commits) {
    commit.depth = 1 + (commit.parents.empty() ? 0 : depths[commit.parents[0]]);
    depths[commit.hash] = commit.depth;
  }
}

ProcessResult fetchAll(const fs::path& root, double seconds) {
  Process git = command(root, {"fetch", "--all", "--quiet"});
  git.timeoutSeconds = seconds;
  const ProcessResult result = runProcess(git);
  // Of two fetches at once, one may lose the race for a ref.
  return result.succeeded() || result.timedOut ? result : runProcess(git);
}

} // namespace

Repository::Repository(const fs::path& folder) {
  if (std::error_code unknown; !fs::is_directory(folder, unknown))
    throw InputError(fmt::format("no git repository at {}: it is not a folder", folder.string()));
  const ProcessResult inside = runProcess(command(folder, {"rev-parse", "--is-inside-work-tree"}));
  if (!inside.succeeded())
    throw InputError(fmt::format("no git repository at {}: {}", folder.string(), reasonOf(inside)));
  isBare = trim(inside.output) != "true";
  root =
      fs::canonical(ask(folder, {"rev-parse", isBare ? "--absolute-git-dir" : "--show-toplevel"}));
}

Process Repository::git(const std::vector<std::string>& arguments) const {
  Process process = command(root, arguments);
  if (hasSnapshot)
    borrowObjects(process, uncommitted / "objects");
  return process;
}

const fs::path& Repository::uncommittedFolder() const {
  if (uncommitted.empty())
    uncommitted = (temporary = std::make_shared<TempFolder>())->path();
  return uncommitted;
}

std::string Repository::uncommittedSources() const {
  return isBare ? "" : sourcesOf({root, leftOut, uncommittedFolder()});
}

std::optional<std::string> Repository::lookUp(const std::string& name, std::string* reason) const {
  if (name.empty() || name.find_first_of(std::string_view("\n\0", 2)) != std::string::npos)
    return std::nullopt;
  // On standard input no name can be taken for an option.
  const auto objectOf = [&](const std::string& text) -> std::vector<std::string> {
    Process query = git({"cat-file", "--batch-check=%(objectname) %(objecttype)"});
    query.input = text + '\n';
    const ProcessResult result = runProcess(query);
    if (reason && !result.error.empty())
      *reason = reasonOf(result);
    const bool isFound = result.output.ends_with(" commit\n") || result.output.ends_with(" tag\n");
    return isFound ? records(trim(result.output), ' ') : std::vector<std::string>();
  };
  std::vector<std::string> object = objectOf(name);
  // In a second step, since a suffix would become part of the pattern in `:/text`.
  if (!object.empty() && object[1] == "tag")
    object = objectOf(object[0] + "^{commit}");
  return object.empty() ? std::nullopt : std::optional(object[0]);
}

std::string Repository::requireHash(const std::string& name) const {
  std::string reason;
  do {
    if (std::optional<std::string> hash = lookUp(name, &reason))
      return std::move(*hash);
  } while (fetchIfWanted());
  throw InputError(fmt::format("'{}' names no commit in {}{}{}", printable(name), root.string(),
                               reason.empty() ? "" : ": " + reason, shallowHint()));
}

std::vector<Commit> Repository::list(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"rev-list", "--reverse", "--encoding=UTF-8",
                                       "--format=%x00%H%x00%P%x00%s%x00%an%x00%ct%x00"});
  arguments.emplace_back("--");
  const std::string text = outputOf(git(arguments));
  const std::vector<std::string_view> fields = split(text, '\0');
  std::vector<Commit> commits;
  // Each commit's five fields follow a heading of git's.
  for (std::size_t at = 1; at + 4 < fields.size(); at += 6)
    commits.push_back({.hash = std::string(fields[at]),
                       .parents = records(fields[at + 1], ' '),
                       .title = validUtf8(fields[at + 2]),
                       .author = validUtf8(fields[at + 3]),
                       .date = std::strtod(std::string(fields[at + 4]).c_str(), nullptr)});
  setDepths(root, commits);
  return commits;
}

Commit Repository::describe(const std::string& hash) const {
  return list({"--max-count=1", hash}).at(0);
}

std::optional<Commit> Repository::find(const std::string& name) const {
  const std::optional<std::string> hash = lookUp(name);
  return hash ? std::optional(describe(*hash)) : std::nullopt;
}

Revision Repository::require(const std::string& name) const {
  if (name != worktreeName)
    return {name, describe(requireHash(name))};
  if (isBare)
    throw InputError(fmt::format("{} needs a work tree, and {} has none", name, root.string()));
  const std::string hash = snapshot({root, leftOut, uncommittedFolder()});
  hasSnapshot = true;
  Commit commit = describe(hash);
  commit.sources = uncommittedSources();
  commit.depth = 0;
  return {name, std::move(commit)};
}

std::vector<Commit> Repository::between(const std::string& first, const std::string& last) const {
  return list({"--topo-order", requireHash(last), "^" + requireHash(first)});
}

std::vector<std::string> Repository::firstParentLine(const std::string& tip) const {
  return records(ask(root, {"rev-list", "--first-parent", "--reverse", requireHash(tip), "--"}));
}

bool Repository::isAncestor(const std::string& older, const std::string& newer) const {
  const ProcessResult result =
      runProcess(git({"merge-base", "--is-ancestor", requireHash(older), requireHash(newer)}));
  if (result.status > 1)
    throw InputError(reasonOf(result));
  return result.succeeded();
}

std::optional<Commit> Repository::mergeBase(const std::string& left,
                                            const std::string& right) const {
  const ProcessResult result =
      runProcess(git({"merge-base", requireHash(left), requireHash(right)}));
  if (result.status > 1)
    throw InputError(reasonOf(result));
  return result.succeeded() ? std::optional(describe(std::string(trim(result.output))))
                            : std::nullopt;
}

void Repository::fetch() const {
  wantsFetch = false;
  if (ask(root, {"remote"}).empty())
    return;
  if (const ProcessResult result = fetchAll(root, fetchSeconds); !result.succeeded())
    throw InputError(fmt::format("cannot fetch into {}: {}", root.string(), reasonOf(result)));
}

bool Repository::fetchIfWanted() const {
  if (!std::exchange(wantsFetch, false))
    return false;
  if (const ProcessResult result = fetchAll(root, refreshSeconds); !result.succeeded())
    throw InputError(fmt::format("cannot fetch the repo of [build]: {}. --no-fetch takes revisions "
                                 "as they were last fetched",
                                 reasonOf(result)));
  return true;
}

Commit Repository::fetchedTip(const std::string& branch) const {
  const std::string name = branch.empty() ? "HEAD" : branch;
  // `@{upstream}` takes a branch's short name only.
  const std::string_view heads = "refs/heads/";
  const std::string local = name.starts_with(heads) ? name.substr(heads.size()) : name;
  for (const std::string& candidate : {local + "@{upstream}", name})
    if (const std::optional<std::string> hash = lookUp(candidate))
      return describe(*hash);
  for (const std::string& remote : records(ask(root, {"remote"})))
    if (const auto hash = lookUp(fmt::format("refs/remotes/{}/{}", remote, local)))
      return describe(*hash);
  return describe(requireHash(name));
}

void Repository::leaveOut(const fs::path& folder) {
  leftOut.push_back(fs::weakly_canonical(fs::absolute(folder)));
}

std::string Repository::wholeDiff(const std::string& before, const std::string& after) const {
  return outputOf(git({"-c", "core.quotePath=off", "diff-tree", "-p", "-M", "--no-prefix",
                       "--unified=1000000", before, after}));
}

bool Repository::isShallow() const {
  return ask(root, {"rev-parse", "--is-shallow-repository"}) == "true";
}

std::string Repository::shallowHint() const {
  return isShallow() ? "; the clone is shallow, and `git fetch --unshallow` completes it" : "";
}

} // namespace irfarm::git
