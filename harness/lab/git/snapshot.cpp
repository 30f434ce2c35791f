#include "harness/lab/git/snapshot.h"

#include "harness/lab/git/command.h"

#include <algorithm>
#include <array>

namespace irfarm::git {
namespace {

/// A command that reads the repository's objects, and writes its own to the store.
Process writing(const WorkTree& work, std::vector<std::string> arguments) {
  fs::create_directories(work.store / "objects");
  arguments.insert(arguments.begin(), {"-c", "lfs.storage=" + (work.store / "lfs").string()});
  Process git = command(work.root, arguments);
  git.environment["GIT_OBJECT_DIRECTORY"] = work.store / "objects";
  borrowObjects(git, work.root / ask(work.root, {"rev-parse", "--git-path", "objects"}));
  return git;
}

bool looksWritten(const fs::path& file) {
  constexpr std::array suffixes{".txt", ".md", ".html", ".json", ".xml", ".csv", ".log", ".out"};
  return std::ranges::count(suffixes, file.extension()) > 0 && file.filename() != "CMakeLists.txt";
}

/// A private copy of a work tree's index. Its cached file times spare git from reading every file.
class ScratchIndex {
public:
  explicit ScratchIndex(const WorkTree& work) : work(work) {
    const fs::path original = work.root / ask(work.root, {"rev-parse", "--git-path", "index"});
    if (!fs::exists(original))
      return;
    // Git distrusts entries as young as the index, so the copy must not look newer.
    const fs::file_time_type written = fs::last_write_time(original);
    fs::copy_file(original, file);
    fs::last_write_time(file, written);
  }

  std::string run(const std::vector<std::string>& arguments, std::string input = "") const {
    Process git = writing(work, arguments);
    git.environment["GIT_INDEX_FILE"] = file;
    git.input = std::move(input);
    return outputOf(git);
  }

private:
  const WorkTree& work;
  TempFolder folder;
  fs::path file = folder.path() / "index";
};

struct Head {
  std::string commit; ///< Empty before the first commit.
  std::string tree;
  std::string date = "0";
};

Head headOf(const fs::path& root) {
  const ProcessResult result =
      runProcess(command(root, {"rev-list", "-1", "--format=%H%n%T%n%ct", "HEAD", "--"}));
  const std::vector<std::string> lines = records(result.output);
  return lines.size() == 4 ? Head{lines[1], lines[2], lines[3]} : Head{};
}

std::string commitTree(const WorkTree& work, const std::string& tree, const Head& head) {
  Process git = writing(work, {"-c", "i18n.commitEncoding=UTF-8", "commit-tree", "--no-gpg-sign",
                               "-m", "Uncommitted work", tree});
  if (!head.commit.empty())
    git.arguments.insert(git.arguments.end(), {"-p", head.commit});
  for (const std::string role : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
    git.environment[role + "NAME"] = "irfarm";
    git.environment[role + "EMAIL"] = "irfarm@invalid";
    git.environment[role + "DATE"] = "@" + head.date + " +0000";
  }
  return outputOf(git);
}

std::string writeTree(const WorkTree& work, bool onlySources) {
  const auto& [root, leftOut, store] = work;
  const ScratchIndex index(work);
  index.run({"add", "--update"});

  std::vector<std::string> skipped;
  skipped.reserve(leftOut.size());
  for (const fs::path& folder : leftOut)
    skipped.push_back(folder.lexically_relative(root) / "");
  std::string untracked;
  for (const std::string& path :
       records(index.run({"ls-files", "-z", "--others", "--exclude-standard"}), '\0'))
    // With a slash at its end it is another repository.
    if (!path.ends_with('/') && !(onlySources && looksWritten(path)) &&
        std::ranges::none_of(skipped, [&](const auto& start) { return path.starts_with(start); }))
      untracked.append(path).push_back('\0');
  index.run({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}, untracked);

  for (const std::string& entry : records(index.run({"ls-files", "-z", "--stage"}), '\0')) {
    const std::string path = entry.substr(entry.find('\t') + 1);
    if (!entry.starts_with("160000 ") || !fs::exists(root / path / ".git"))
      continue;
    const Head head = headOf(root / path);
    const WorkTree inner{root / path, leftOut, store};
    const std::string tree = writeTree(inner, onlySources);
    const std::string commit = tree == head.tree ? head.commit : commitTree(inner, tree, head);
    index.run({"update-index", "--cacheinfo", "160000", commit, path});
  }
  return index.run({"write-tree"});
}

} // namespace

std::string snapshot(const WorkTree& work) {
  return commitTree(work, writeTree(work, false), headOf(work.root));
}

std::string sourcesOf(const WorkTree& work) { return writeTree(work, true); }

} // namespace irfarm::git
