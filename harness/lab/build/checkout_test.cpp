#include "harness/base/support/error.h"
#include "harness/lab/build/build_fixture.h"

namespace irfarm::build {
namespace {

using Checkouts = BuildFixture;
using git::TestRepository;

std::map<fs::path, fs::file_time_type> timesUnder(const fs::path& folder) {
  std::map<fs::path, fs::file_time_type> times;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
    times[entry] = entry.last_write_time();
  return times;
}

TEST_F(Checkouts, AreCleanKnowTheirTagsAndLeaveNoTrace) {
  made.commitFile("file", "committed");
  made.git({"tag", "-m", "One", "v1"});
  made.write("file", "edited");
  setScript(R"(cp file "$1"; git describe --dirty >"$1/version")");
  const auto before = timesUnder(made.folder);
  EXPECT_EQ(installed("HEAD", "file"), "committed");
  EXPECT_EQ(installed("HEAD", "version"), "v1\n");
  EXPECT_EQ(timesUnder(made.folder), before);
}

TEST_F(Checkouts, ACacheInTheWorkTreeChangesNeitherStatusNorWorktree) {
  made.commitFile("file", "committed");
  made.write("file", "edited");
  suite.build->cache = made.folder / "cache";
  EXPECT_EQ(installed("WORKTREE", "tree/file"), "edited");
  EXPECT_TRUE(build("WORKTREE").outcome.wasCached);
  EXPECT_EQ(made.git({"status", "--porcelain"}), " M file");
}

TEST_F(Checkouts, ComeFromEveryKindOfRepository) {
  made.commitFile("file", "one");
  made.commitFile("file", "two");
  made.git({"config", "uploadpack.allowFilter", "true"});
  setScript(R"(cp file "$1"; git log --oneline)");

  const TestRepository partial({"clone", "--filter=blob:none", made.url()});
  suite.build->repo = partial.folder;
  EXPECT_EQ(installed("HEAD~1", "file"), "one");

  const TestRepository shallow({"clone", "--depth=1", made.url()});
  shallow.write("file", "shallow");
  suite.build->repo = shallow.folder;
  EXPECT_EQ(installed("WORKTREE", "file"), "shallow");

  made.git({"worktree", "add", suite.folder / "linked"});
  writeFile(suite.folder / "linked/file", "linked");
  suite.build->repo = "linked";
  EXPECT_EQ(installed("WORKTREE", "file"), "linked");

  const TestRepository sha256({"init", "--object-format=sha256"});
  suite.build->repo = sha256.folder;
  EXPECT_EQ(installed(sha256.commitFile("file", "long"), "file"), "long");
}

TEST_F(Checkouts, AUrlIsMirroredAndFetchedOnDemand) {
  made.commitFile("file", "one");
  suite.build->repo = made.url();
  EXPECT_EQ(installed("main", "tree/file"), "one");
  EXPECT_EQ(installed(made.commitFile("file", "two"), "tree/file"), "two");
  const std::string newest = made.commit("three");
  EXPECT_EQ(openRepository(suite).resolve("main")[0].commit.hash, newest);
  EXPECT_EQ(openRepository(suite).fetchedTip("").hash, newest);
  fs::remove_all(made.folder);
  EXPECT_THROW(openRepository(suite).resolve("main"), InputError);
  EXPECT_EQ(openRepository(suite).resolve(newest)[0].commit.hash, newest);
  suite.build->fetches = false;
  EXPECT_EQ(openRepository(suite).resolve("origin/main")[0].commit.hash, newest);
  suite.build->repo += "-missing";
  EXPECT_THROW(openRepository(suite), InputError);
}

/// The repository has the submodule `lib`, and that has `deep`.
class Submodules : public BuildFixture {
protected:
  Submodules() {
    deep.commitFile("file", "deep");
    lib.git({"submodule", "add", deep.folder, "deep"});
    lib.commitFile("file", "one");
    made.commit("without");
    made.git({"submodule", "add", lib.folder.lexically_relative(made.folder), "lib"});
    made.git({"submodule", "update", "--init", "--recursive"});
    made.commit("with");
  }

  TestRepository deep;
  TestRepository lib;
};

TEST_F(Submodules, ComeFromTheUsersCopiesWithUncommittedWork) {
  fs::remove_all(lib.folder);
  fs::remove_all(deep.folder);
  made.write("lib/deep/file", "edited");
  suite.build->isIncremental = true;
  EXPECT_EQ(installed("HEAD", "tree/lib/deep/file"), "deep");
  EXPECT_EQ(installed("WORKTREE", "tree/lib/deep/file"), "edited");
  EXPECT_EQ(installed("HEAD~1", "tree/lib/file"), "(missing)");
}

TEST_F(Submodules, AreOtherwiseMirroredWhereGitAllowsIt) {
  suite.build->repo = made.url();
  const Outcome refused = build("HEAD").outcome;
  EXPECT_THAT(refused.error, testing::HasSubstr("could not get the submodule lib"));
  EXPECT_THAT(refused.log, testing::HasSubstr("transport 'file' not allowed"));

  ::setenv("GIT_ALLOW_PROTOCOL", "file", 1);
  EXPECT_EQ(installed("HEAD", "tree/lib/deep/file"), "deep");
  lib.commitFile("file", "two");
  made.git({"submodule", "update", "--remote"});
  EXPECT_EQ(installed(made.commit("newer"), "tree/lib/file"), "two");
  ::unsetenv("GIT_ALLOW_PROTOCOL");
}

} // namespace
} // namespace irfarm::build
