#include "harness/lab/build/checkout.h"

#include "harness/base/support/text.h"
#include "harness/lab/build/mirror.h"
#include "harness/lab/git/command.h"
#include "harness/lab/git/remotes.h"

#include <fmt/format.h>
#include <set>

namespace irfarm::build {
namespace {

using Settings = std::map<std::string, std::string>;

/// The settings whose names match `pattern`, of the repository or of a file in it.
Settings settingsOf(const fs::path& folder, const std::string& pattern,
                    const std::string& source = "--local") {
  const ProcessResult result =
      runProcess(git::command(folder, {"config", source, "-z", "--get-regexp", pattern}));
  Settings settings;
  for (const std::string& record : git::records(result.output, '\0'))
    if (const std::size_t end = record.find('\n'); end != std::string::npos)
      settings[record.substr(0, end)] = record.substr(end + 1);
  return settings;
}

fs::path gitPath(const fs::path& repository, const std::string& name) {
  return repository / git::ask(repository, {"rev-parse", "--git-path", name});
}

bool hasCommit(const fs::path& repository, const std::string& commit, const Cache& cache) {
  Process query = git::command(repository, {"cat-file", "-e", commit + "^{commit}"});
  // For a submodule's uncommitted work, whose objects may build on any copy's.
  if (fs::exists(repository / ".git"))
    git::borrowObjects(query, cache.uncommitted() / "objects");
  // In any other folder, git would answer for a repository above it.
  return (fs::exists(repository / ".git") || fs::exists(repository / "HEAD")) &&
         runProcess(query).succeeded();
}

/// Relative URLs of submodules need the remotes, and so do the files that a partial clone lacks.
void copyRemotes(const fs::path& origin, const fs::path& folder) {
  Settings remotes =
      settingsOf(origin, R"(^remote\..*\.(url|lfsurl|promisor|partialclonefilter)$)");
  remotes.emplace("remote.origin.url", origin);
  for (auto& [name, value] : remotes) {
    if (name.ends_with(".url") && value.starts_with('.'))
      value = (origin / value).lexically_normal();
    git::ask(folder, {"config", "--", name, value});
  }
}

/// Git LFS may be set up in the user's repository alone, or told to fetch nothing. It finds the
/// user's files beside the objects that are borrowed, and downloads the rest into the cache.
void setUpLargeFiles(const fs::path& origin, const fs::path& folder, const Cache& cache) {
  Settings settings = settingsOf(origin, R"(^lfs\.)");
  if (const auto own = settings.find("lfs.storage"); own != settings.end())
    own->second = gitPath(origin, "objects").parent_path() / own->second;
  settings.emplace("lfs.storage", cache.largeFiles());
  settings["lfs.fetchinclude"] = settings["lfs.fetchexclude"] = "";
  settings["lfs.skipdownloaderrors"] = "false";
  settings["filter.lfs.process"] = "git-lfs filter-process";
  settings["filter.lfs.required"] = "true";
  for (const auto& [name, value] : settings)
    git::ask(folder, {"config", "--", name, value});
}

bool hasLargeFiles(const fs::path& folder, const std::string& commit) {
  return runProcess(git::command(folder, {"grep", "--quiet", "filter=lfs", commit, "--",
                                          ".gitattributes", "*/.gitattributes"}))
      .succeeded();
}

/// Unlike `git clone --shared`, this also reaches commits that no ref names in a shallow clone.
void borrow(const fs::path& origin, const std::string& commit, const fs::path& folder,
            const Cache& cache) {
  const fs::path own = folder / ".git";
  // Only the index is worth keeping. The rest may hold a killed git's locks, or a build's changes.
  fs::create_directories(own);
  for (const fs::directory_entry& entry : std::vector(fs::directory_iterator(own), {}))
    if (entry.path().filename() != "index")
      removeTree(entry);
  Process init = git::command(folder, {"init", "--quiet", "--template="});
  init.environment = {{"GIT_DEFAULT_HASH", commit.size() == 64 ? "sha256" : "sha1"},
                      {"GIT_DEFAULT_REF_FORMAT", "files"}};
  git::outputOf(init);
  writeFile(own / "objects/info/alternates",
            fmt::format("{}\n{}\n", gitPath(origin, "objects").string(),
                        (cache.uncommitted() / "objects").string()));
  if (const std::optional<std::string> cut = tryReadFile(gitPath(origin, "shallow")))
    writeFile(own / "shallow", *cut);
  // For `git describe`.
  const std::string tags =
      git::ask(origin, {"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
  if (!tags.empty())
    writeFile(own / "packed-refs", tags + "\n");
  copyRemotes(origin, folder);
}

struct Submodule {
  std::string path;
  std::string commit;
  std::string name; ///< Empty if .gitmodules does not list it, or turns it off.
};

std::vector<Submodule> submodulesOf(const fs::path& folder) {
  std::vector<Submodule> submodules;
  for (const std::string& entry :
       git::records(git::ask(folder, {"ls-files", "-z", "--stage"}), '\0'))
    if (entry.starts_with("160000 "))
      submodules.push_back({entry.substr(entry.find('\t') + 1), std::string(split(entry, ' ')[1])});
  if (submodules.empty())
    return submodules;
  Settings listed = settingsOf(folder, R"(^submodule\.)", "--file=.gitmodules");
  for (Submodule& submodule : submodules)
    for (const auto& [key, value] : listed) {
      const std::string section = key.substr(0, key.rfind('.'));
      const auto update = listed.find(section + ".update");
      if (key.ends_with(".path") && value == submodule.path &&
          (update == listed.end() || update->second != "none"))
        submodule.name = section.substr(section.find('.') + 1);
    }
  return submodules;
}

/// A repository that has the submodule's commit: the user's copy, or else a mirror.
fs::path sourceOf(const Submodule& submodule, const fs::path& origin, const fs::path& folder,
                  Cache& cache, const CommandRunner& steps) {
  const std::string context =
      fmt::format("could not get the submodule {}: git ", printable(submodule.path));
  const auto run = [&](Process git) {
    // As `git submodule` does, since the URL is the commit's word and not the user's.
    git.environment["GIT_PROTOCOL_FROM_USER"] = "0";
    steps.run(git, context);
  };
  // This resolves a relative URL, and lets the build run `git submodule` itself.
  run(git::command(folder,
                   {"--literal-pathspecs", "submodule", "--quiet", "init", "--", submodule.path}));
  for (const fs::path& local :
       {origin / submodule.path, gitPath(origin, "modules/" + submodule.name)})
    if (hasCommit(local, submodule.commit, cache))
      return local;

  Settings urls = settingsOf(origin, R"(^submodule\.)");
  urls.merge(settingsOf(folder, R"(^submodule\.)"));
  fs::path mirror =
      mirrorOf(urls[fmt::format("submodule.{}.url", submodule.name)], cache, run, steps.cancelFd);
  const Claim fetching =
      cache.claims().take(mirror.filename(), ClaimPurpose::Write, steps.cancelFd);
  if (!hasCommit(mirror, submodule.commit, cache))
    run(git::command(mirror, {"fetch", "--quiet", "origin"}));
  // Some servers also hand out a commit that is on no branch.
  if (!hasCommit(mirror, submodule.commit, cache))
    run(git::command(mirror, {"fetch", "--quiet", "origin", submodule.commit}));
  return mirror;
}

} // namespace

void checkOut(const fs::path& origin, const std::string& commit, const fs::path& folder,
              Cache& cache, const CommandRunner& steps) {
  fs::create_directories(cache.uncommitted() / "objects");
  borrow(origin, commit, folder, cache);
  if (hasLargeFiles(folder, commit)) {
    if (!findProgram("git-lfs"))
      throw BuildFailure("could not be checked out: it uses Git LFS, and git-lfs is not on PATH");
    setUpLargeFiles(origin, folder, cache);
  }
  const std::string context = "could not be checked out: git ";
  Process checkout =
      git::command(folder, {"-c", "core.sparseCheckout=false", "checkout", "--quiet", "--force",
                            "--detach", "--no-recurse-submodules", commit, "--"});
  checkout.inherited.erase("GIT_LFS_SKIP_SMUDGE");
  steps.run(checkout, context);
  // Twice forced, it also removes a submodule that this commit no longer has.
  steps.run(git::command(folder, {"clean", "--quiet", "-ffdx"}), context);
  for (const Submodule& submodule : submodulesOf(folder))
    if (!submodule.name.empty())
      checkOut(sourceOf(submodule, origin, folder, cache, steps), submodule.commit,
               folder / submodule.path, cache, steps);
}

void prefetch(const git::Repository& origin, const std::vector<std::string>& commits, Cache& cache,
              const CommandRunner& steps) {
  git::fetchContent(origin, commits);
  const TempFolder work;
  std::set<std::string> seen;
  for (const std::string& commit : commits) {
    // Each set of submodules and large files takes one checkout, which fills the cache.
    std::string outside;
    const auto answer = [&](const std::vector<std::string>& arguments) {
      return git::records(runProcess(git::command(origin.folder(), arguments)).output);
    };
    if (!answer({"ls-tree", commit, ".gitmodules"}).empty())
      for (const std::string& entry : answer({"ls-tree", "-r", commit}))
        outside += entry.starts_with("160000 ") ? entry : "";
    if (hasLargeFiles(origin.folder(), commit))
      for (const std::string& entry : answer({"lfs", "ls-files", "--long", commit}))
        outside += entry;
    if (outside.empty() || !seen.insert(outside).second)
      continue;
    try {
      checkOut(origin.folder(), commit, work.path() / "source", cache, steps);
    } catch (const BuildFailure&) { // NOLINT(bugprone-empty-catch): its build will say why.
    }
  }
}

} // namespace irfarm::build
