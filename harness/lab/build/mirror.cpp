#include "harness/lab/build/mirror.h"

#include "harness/lab/git/command.h"

namespace irfarm::build {

bool isUrl(std::string_view repo) { return repo.find(':') < repo.find('/'); }

fs::path mirrorOf(const std::string& url, Cache& cache, const std::function<void(Process)>& run,
                  int cancelFd) {
  const std::string key = keyOf("mirror " + url);
  fs::path mirror = cache.mirror(key);
  if (fs::exists(mirror))
    return mirror;
  const Claim claim = cache.claims().take(key, ClaimPurpose::Write, cancelFd);
  if (fs::exists(mirror))
    return mirror;

  // A killed job's git may still be writing to its own draft.
  const fs::path drafts = mirror.string() + ".drafts";
  std::error_code ignored;
  fs::remove_all(drafts, ignored);
  fs::create_directories(drafts);
  const TempFolder draft(drafts);
  const fs::path clone = draft.path() / "clone";
  // Not --mirror, which would also fetch every pull request of a forge.
  run(git::command(draft.path(), {"-c", "clone.defaultRemoteName=origin", "clone", "--quiet",
                                  "--bare", "--", url, clone}));
  for (const char* refs : {"+refs/heads/*:refs/heads/*", "+refs/heads/*:refs/remotes/origin/*",
                           "+refs/tags/*:refs/tags/*"})
    git::ask(clone, {"config", "--add", "remote.origin.fetch", refs});
  git::ask(clone, {"config", "remote.origin.prune", "true"});
  fs::rename(clone, mirror);
  fs::remove_all(drafts, ignored);
  return mirror;
}

} // namespace irfarm::build
