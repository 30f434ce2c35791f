#include "harness/base/support/error.h"
#include "harness/lab/git/repository.h"
#include "harness/lab/git/test_repository.h"

#include <gmock/gmock.h>

namespace irfarm::git {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Each as its title and depth.
std::vector<std::string> listed(const Repository& repository, const std::string& spec) {
  std::vector<std::string> titles;
  for (const Revision& revision : repository.resolve(spec))
    titles.push_back(revision.commit.title + std::to_string(revision.commit.depth));
  return titles;
}

std::string refusal(const Repository& repository, const std::string& spec) {
  try {
    repository.resolve(spec);
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

/// a - b - c - m - d on main, where m merges side, which is a - s - t. Only `first` tags a.
class History : public testing::Test {
protected:
  History() {
    made.commit("a");
    made.git({"tag", "-m", "First", "first"});
    made.git({"checkout", "-b", "side"});
    made.commit("s");
    made.commit("t");
    made.git({"checkout", "main"});
    made.commit("b");
    made.commit("c");
    made.git({"merge", "--no-ff", "-m", "m", "side"});
    made.commit("d");
  }

  TestRepository made;
  Repository repository{made.folder};
};

TEST_F(History, TakesAnyNameOfACommit) {
  EXPECT_THAT(listed(repository, "first"), ElementsAre("a1"));
  EXPECT_THAT(listed(repository, "HEAD~1^2"), ElementsAre("t3"));
  EXPECT_THAT(listed(repository, ":/^c"), ElementsAre("c3"));
  EXPECT_THAT(listed(repository, "@{-1}"), ElementsAre("t3"));
  made.commit("wait.. more");
  EXPECT_THAT(listed(repository, ":/wait.. more"), ElementsAre("wait.. more6"));
  const Revision merge = repository.require("main~2");
  EXPECT_EQ(merge.name, "main~2");
  EXPECT_EQ(merge.commit.author, "Tester");
  EXPECT_THAT(merge.commit.parents, ElementsAre(testing::_, made.git({"rev-parse", "side"})));
}

TEST_F(History, NamesStayText) {
  for (const std::string name : {"--all", "$(true);x"}) {
    EXPECT_THAT(refusal(repository, name), HasSubstr("'" + name + "' names no commit"));
    made.git({"update-ref", "refs/tags/" + name, "side"});
    EXPECT_THAT(listed(repository, name), ElementsAre("t3"));
  }
  for (const char* name : {"", "HEAD^{tree}", "^HEAD", "main\nside", "gone commit"})
    EXPECT_FALSE(repository.find(name)) << name;
  EXPECT_THAT(refusal(repository, "@{u}"), HasSubstr("no upstream"));
}

TEST_F(History, RangesHoldTheirStartAndFollowFirstParents) {
  EXPECT_THAT(listed(repository, "first..main"), ElementsAre("a1", "b2", "c3", "m4", "d5"));
  EXPECT_THAT(listed(repository, "HEAD~1.."), ElementsAre("m4", "d5"));
  EXPECT_THAT(listed(repository, "..main"), ElementsAre("d5"));
  EXPECT_THAT(listed(repository, "side~1..main"), ElementsAre("s2", "m4", "d5"));
  EXPECT_THAT(listed(repository, "main~2...side"), ElementsAre("a1", "b2", "c3", "s2", "t3"));
  EXPECT_THAT(listed(repository, "main^!"), ElementsAre("m4", "d5"));
  EXPECT_THAT(listed(repository, "main~1^-"), ElementsAre("c3", "m4"));
  EXPECT_THAT(listed(repository, "main~1^-2"), ElementsAre("t3", "m4"));
  EXPECT_THAT(listed(repository, "main~1^@"), ElementsAre("c3", "t3"));
  EXPECT_EQ(repository.resolve("first..")[0].name, shortHash(made.git({"rev-parse", "first^0"})));
  EXPECT_THAT(listed(repository, "HEAD..WORKTREE"), ElementsAre("d5", "Uncommitted work0"));
  EXPECT_EQ(repository.resolve("HEAD..WORKTREE")[1].name, "WORKTREE");
}

TEST_F(History, ExplainsARangeThatIsNone) {
  EXPECT_THAT(refusal(repository, "main..first"), HasSubstr("did you mean 'first..main'?"));
  EXPECT_THAT(refusal(repository, "side..main~2"), HasSubstr("'side...main~2' takes both"));
  EXPECT_THAT(refusal(repository, "first..nothing"), HasSubstr("'nothing' names no commit"));
}

TEST_F(History, AnswersQuestionsOfAncestry) {
  std::map<std::string, std::uint64_t> depths;
  for (const Commit& commit : repository.between("main~3", "main"))
    depths[commit.title] = commit.depth;
  EXPECT_EQ(depths, (decltype(depths){{"c", 3}, {"s", 2}, {"t", 3}, {"m", 4}, {"d", 5}}));
  EXPECT_EQ(repository.firstParentLine("main").size(), 5);
  EXPECT_TRUE(repository.isAncestor("side", "main"));
  EXPECT_FALSE(repository.isAncestor("main", "side"));
  EXPECT_EQ(repository.mergeBase("side", "main~2").value().title, "a");
}

TEST_F(History, FetchesWithoutMovingABranch) {
  const TestRepository clone({"clone", made.url()});
  const std::string newer = made.commit("e");
  const Repository local(clone.folder);
  EXPECT_EQ(local.fetchedTip("").title, "d");
  local.fetch();
  EXPECT_EQ(local.fetchedTip("").hash, newer);
  EXPECT_EQ(local.fetchedTip("refs/heads/main").hash, newer);
  EXPECT_EQ(local.fetchedTip("side").title, "t");
  EXPECT_EQ(local.require("main").commit.title, "d");
  repository.fetch();
  EXPECT_EQ(repository.fetchedTip("").hash, newer);
  fs::remove_all(made.folder);
  EXPECT_THROW(local.fetch(), InputError);
}

TEST_F(History, AShallowCloneIsNamedAsTheCause) {
  const TestRepository clone({"clone", "--depth=2", made.url()});
  const Repository shallow(clone.folder);
  EXPECT_THAT(listed(shallow, "HEAD^!"), ElementsAre("m1", "d2"));
  EXPECT_THAT(refusal(shallow, "HEAD~3"), HasSubstr("--unshallow"));
}

TEST_F(History, IgnoresTheRepositoryOfAHook) {
  const TestRepository other;
  ::setenv("GIT_DIR", (other.folder / ".git").c_str(), 1);
  const std::optional<Commit> head = Repository(made.folder).find("HEAD");
  ::unsetenv("GIT_DIR");
  EXPECT_EQ(head.value().title, "d");
}

TEST(Repository, AFolderOutsideGitIsAnInputError) {
  const TempFolder folder;
  EXPECT_THROW(Repository(folder.path() / "missing"), InputError);
}

TEST(Worktree, HoldsChangesAndNewFilesAndTouchesNothing) {
  const TestRepository made;
  for (const char* name : {"edited", "removed", "results/README"})
    made.write(name, "old");
  const std::string head = made.commitFile(".gitignore", "*.o\n");
  fs::remove(made.folder / "removed");
  for (const char* name : {"edited", "-new\nfile", "ignored.o", "results/1.h5", "results.txt"})
    made.write(name, "new");
  const std::string index = readFile(made.folder / ".git/index");
  const std::string refs = made.git({"for-each-ref"});

  Repository repository(made.folder / "results");
  repository.leaveOut(made.folder / "results/");
  const TempFolder objects;
  repository.keepUncommittedIn(objects.path());
  const Commit commit = repository.require("WORKTREE").commit;
  EXPECT_ANY_THROW(made.git({"cat-file", "-e", commit.hash}));
  made.write(".git/objects/info/alternates", (objects.path() / "objects").string());
  EXPECT_THAT(records(made.git({"ls-tree", "-rz", "--name-only", commit.hash}), '\0'),
              ElementsAre("-new\nfile", ".gitignore", "edited", "results.txt", "results/README"));
  EXPECT_EQ(made.git({"show", commit.hash + ":edited"}), "new");
  EXPECT_THAT(commit.parents, ElementsAre(head));
  EXPECT_EQ(readFile(made.folder / ".git/index"), index);
  EXPECT_EQ(made.git({"for-each-ref"}), refs);

  made.write("results/2.h5", "new");
  made.git({"add", "edited"});
  EXPECT_EQ(repository.require("WORKTREE").commit.hash, commit.hash);
  made.write("edited", "NEW");
  EXPECT_NE(repository.require("WORKTREE").commit.hash, commit.hash);
}

TEST(Worktree, NeedsNoCommitButAWorkTree) {
  const TestRepository made;
  made.write("file", "");
  EXPECT_TRUE(Repository(made.folder).require("WORKTREE").commit.parents.empty());
  const TestRepository bare({"init", "--bare"});
  EXPECT_THAT(refusal(Repository(bare.folder), "WORKTREE"), HasSubstr("needs a work tree"));
}

} // namespace
} // namespace irfarm::git
