#include "harness/lab/git/remotes.h"

#include "harness/base/support/text.h"
#include "harness/lab/git/command.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::git {
namespace {

constexpr int mostDeepened = 8192;

/// Empty if it fails.
std::string answerTo(const Repository& repository, const std::vector<std::string>& arguments) {
  const ProcessResult result = runProcess(command(repository.folder(), arguments));
  return result.succeeded() ? std::string(trim(result.output)) : "";
}

Process online(const Repository& repository, const std::vector<std::string>& arguments) {
  Process git = command(repository.folder(), arguments);
  git.timeoutSeconds = fetchSeconds;
  return git;
}

std::vector<std::string> remotesOf(const Repository& repository) {
  std::vector<std::string> remotes = records(ask(repository.folder(), {"remote"}));
  std::erase_if(remotes, [&](const std::string& remote) {
    return answerTo(repository, {"config", "--bool", "remote." + remote + ".skipFetchAll"}) ==
           "true";
  });
  return remotes;
}

/// Empty if the remote has no such ref.
std::string hashAt(const Repository& repository, const std::string& remote,
                   const std::string& ref) {
  for (const std::string& line :
       records(outputOf(online(repository, {"ls-remote", "--", remote, ref}))))
    if (line.ends_with('\t' + ref))
      return line.substr(0, line.find('\t'));
  return "";
}

bool isAhead(const Repository& repository, const std::string& hash, const std::string& tip) {
  return !hash.empty() && (!repository.find(hash) || !repository.isAncestor(hash, tip));
}

std::optional<std::string> whyDetachedIsStuck(const Repository& repository,
                                              const std::string& tip) {
  const std::vector<std::string> remotes = remotesOf(repository);
  const std::vector<std::string> later =
      remotes.empty() ? records(ask(repository.folder(), {"for-each-ref", "--format=%(objectname)",
                                                          "--contains", tip, "refs/heads"}))
                      : std::vector{hashAt(repository, remotes.front(), "HEAD")};
  for (const std::string& hash : later)
    if (isAhead(repository, hash, tip))
      return "no branch is checked out, so it stays where it is. --branch names one to follow";
  return std::nullopt;
}

} // namespace

std::optional<std::string> whyStuck(const Repository& repository, const std::string& branch,
                                    const std::string& tip) {
  const std::string full =
      answerTo(repository, {"rev-parse", "--symbolic-full-name", "--verify", "--end-of-options",
                            branch.empty() ? "HEAD" : branch});
  if (full == "HEAD")
    return whyDetachedIsStuck(repository, tip);
  const bool isLocal = full.starts_with("refs/heads/");
  // A tag or a hash was named, and is meant to stay.
  if (!isLocal && !full.starts_with("refs/remotes/") && repository.find(branch))
    return std::nullopt;

  std::vector<std::string> remotes = remotesOf(repository);
  std::string ref = isLocal ? full : "refs/heads/" + branch;
  bool mustExist = !isLocal;
  if (const std::string key = "branch." + ref.substr(std::string_view("refs/heads/").size());
      isLocal &&
      std::ranges::count(remotes, answerTo(repository, {"config", key + ".remote"})) > 0) {
    remotes = {answerTo(repository, {"config", key + ".remote"})};
    ref = answerTo(repository, {"config", key + ".merge"});
    mustExist = true;
  }
  for (const std::string& remote : std::vector(remotes))
    if (const std::string start = "refs/remotes/" + remote + "/"; full.starts_with(start)) {
      remotes = {remote};
      ref = "refs/heads/" + full.substr(start.size());
    }
  for (const std::string& remote : remotes) {
    const std::string hash = hashAt(repository, remote, ref);
    mustExist &= hash.empty();
    if (isAhead(repository, hash, tip))
      return fmt::format("{} has newer commits on {}, which this clone does not follow. Set its "
                         "upstream, or name the remote's branch with --branch",
                         remote, ref);
  }
  if (mustExist && !remotes.empty())
    return fmt::format("{} no longer has {}. If it was renamed, name the new one with --branch",
                       fmt::join(remotes, ", "), ref);
  return std::nullopt;
}

void deepen(const Repository& repository, const std::function<bool()>& isEnough) {
  for (int more = 16; more <= mostDeepened && repository.isShallow() && !isEnough(); more *= 8)
    for (const std::string& remote : remotesOf(repository))
      runProcess(
          online(repository, {"fetch", "--quiet", fmt::format("--deepen={}", more), "--", remote}));
}

void tryFetchCommit(const Repository& repository, const std::string& hash) {
  for (const std::string& remote : remotesOf(repository))
    if (!repository.find(hash))
      runProcess(online(repository, {"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--",
                                     remote, hash}));
}

void fetchContent(const Repository& repository, const std::vector<std::string>& commits) {
  for (const std::string& remote : remotesOf(repository)) {
    if (answerTo(repository, {"config", "--bool", "remote." + remote + ".promisor"}) != "true")
      continue;
    // Missing folders hide which files are missing, so those take a second round.
    for (int round = 0; round < 2; ++round) {
      Process list = command(repository.folder(),
                             {"rev-list", "--objects", "--missing=print", "--no-walk", "--stdin"});
      list.input = fmt::format("{}\n", fmt::join(commits, "\n"));
      Process fetch =
          online(repository, {"-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet",
                              "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no",
                              "--filter=blob:none", "--stdin", "--", remote});
      for (const std::string& line : records(outputOf(list)))
        if (line.starts_with('?'))
          fetch.input += line.substr(1) + '\n';
      if (fetch.input.empty())
        return;
      outputOf(fetch);
    }
  }
}

} // namespace irfarm::git
