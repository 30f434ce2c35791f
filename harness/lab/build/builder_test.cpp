#include "harness/base/support/error.h"
#include "harness/define/generate/generate.h"
#include "harness/lab/build/build_fixture.h"

#include <csignal>
#include <future>
#include <sys/eventfd.h>

namespace irfarm::build {
namespace {

using testing::HasSubstr;

class Building : public BuildFixture {
protected:
  Building() { made.commitFile("file", "one"); }

  std::string key() const {
    return Builder(suite).reserve(openRepository(suite).require("HEAD").commit).key;
  }

  void awaitFile(const std::string& name) const {
    while (tryReadFile(suite.folder / name).value_or("").empty())
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

  bool isGone(const std::string& pidFile) const {
    return ::kill(std::stoi(readFile(suite.folder / pidFile)), 0) != 0;
  }
};

TEST_F(Building, BuildsOnceIntoItsFinalPrefix) {
  setScript(R"(echo ran >>"$3/count"; printf "%s %s" "$1" "$4" >"$1/where")");
  const Built first = build("HEAD");
  EXPECT_EQ(readFile(first.slot.prefix / "where"), first.slot.prefix.string() + " 1");
  EXPECT_FALSE(first.outcome.wasCached);
  EXPECT_TRUE(build("HEAD").outcome.wasCached);
  EXPECT_EQ(readFile(suite.folder / "count"), "ran\n");
  EXPECT_FALSE(fs::exists(first.slot.prefix.parent_path() / "work"));
}

TEST_F(Building, AFailureHasItsLogInOrderAndIsNotCached) {
  setScript(R"(echo a; echo b >&2; echo c; touch "$1/half"; test -e "$3/fixed" || exit 2)");
  const Built failed = build("HEAD");
  EXPECT_EQ(failed.outcome.error, "exited with status 2");
  EXPECT_THAT(failed.outcome.log, testing::EndsWith("\na\nb\nc\n"));
  EXPECT_EQ(readFile(Builder(suite).logFile(failed.slot.key)), failed.outcome.log);
  EXPECT_FALSE(fs::exists(failed.slot.prefix));
  writeFile(suite.folder / "fixed", "");
  EXPECT_EQ(build("HEAD").outcome.error, "");
}

TEST_F(Building, SaysWhyABuildIsOfNoUse) {
  setScript("true");
  EXPECT_THAT(build("HEAD").outcome.error, HasSubstr("installed nothing"));
  setScript(R"(ln -s "$PWD/file" "$1/tool")");
  EXPECT_THAT(build("HEAD").outcome.error, HasSubstr("tool as a link"));
  setScript("echo 'ld: No space left on device'; false");
  EXPECT_THROW(build("HEAD"), std::runtime_error);
  suite.build->command = {"./configure"};
  EXPECT_THAT(build("HEAD").outcome.error, HasSubstr("'./configure' is missing"));
  suite.build->command = {"sleep", "600"};
  suite.build->timeoutSeconds = 0.3;
  EXPECT_THAT(build("HEAD").outcome.error, HasSubstr("timed out"));
  suite.build.reset();
  EXPECT_THROW(Builder{suite}, InputError);
}

TEST_F(Building, MayLeaveADaemonWhichThenEnds) {
  setScript(R"(setsid sleep 600 & echo $! >"$3/daemon"; touch "$1/tool")");
  EXPECT_EQ(build("HEAD").outcome.error, "");
  EXPECT_TRUE(isGone("daemon"));
}

TEST_F(Building, TheKeyFollowsAllThatDecidesTheResult) {
  std::set<std::string> keys;
  const auto isNew = [&] { return keys.insert(key()).second; };
  suite::Build& settings = *suite.build;
  settings.command.emplace_back("{suite_dir}/written.log");
  EXPECT_TRUE(isNew());
  settings.timeoutSeconds = 5;
  writeFile(suite.folder / "written.log", "text");
  EXPECT_FALSE(isNew());

  made.commit("next");
  EXPECT_TRUE(isNew());
  setScript("make");
  EXPECT_TRUE(isNew());
  settings.command = {"sh", "-c", "cd src && sh {suite_dir}/build.sh; true"};
  EXPECT_TRUE(isNew());
  setScript("ninja");
  EXPECT_TRUE(isNew());
  ::setenv("LOADEDMODULES", "irfarm-test/1", 1);
  EXPECT_TRUE(isNew());
  ::unsetenv("LOADEDMODULES");

  const fs::path version = suite.folder / "version";
  const auto followsVersion = [&] {
    writeFile(version, "1");
    const std::string before = key();
    writeFile(version, "2");
    return key() != before;
  };
  EXPECT_FALSE(followsVersion());
  settings.inputs = {version};
  EXPECT_TRUE(followsVersion());
  settings.inputs.clear();
  settings.toolchain = {"cat", "version"};
  EXPECT_TRUE(followsVersion());
  settings.toolchain.clear();
  writeFile(suite.folder / "cc", "#!/bin/sh\ncat \"${0%/*}/version\"\n");
  fs::permissions(suite.folder / "cc", fs::perms::owner_all);
  settings.env["CC"] = (suite.folder / "cc").string() + " -m64";
  EXPECT_TRUE(followsVersion());
  settings.toolchain = {"false"};
  EXPECT_THROW(key(), InputError);
}

TEST_F(Building, TheKeyFollowsWhatABuildRanReadOrLookedFor) {
  fs::create_directories(suite.folder / "patches");
  fs::create_directories(suite.folder / "first");
  fs::create_directories(suite.folder / "second");
  const auto writeTool = [&](const std::string& name, const std::string& text) {
    writeFile(suite.folder / name, "#!/bin/sh\n" + text);
    fs::permissions(suite.folder / name, fs::perms::owner_all);
  };
  writeTool("second/tool", "true");
  writeFile(suite.folder / "flags", "F=1");
  setScript(R"(. "$3/flags"; test -e "$3/optional" || true; ls "$3/patches"; echo >>"$3/log"
PATH=$3/first:$3/second:$PATH; tool; touch "$1/x")");
  const auto isBuiltAgain = [&] { return !build("HEAD").outcome.wasCached; };
  EXPECT_TRUE(isBuiltAgain());
  writeFile(suite.folder / "unrelated", "");
  writeFile(suite.folder / "log", "");
  writeFile(suite.folder / "flags", "F=1");
  EXPECT_FALSE(isBuiltAgain());
  for (const char* file : {"flags", "optional", "patches/new"}) {
    writeFile(suite.folder / file, "F=2");
    EXPECT_TRUE(isBuiltAgain()) << file;
  }
  for (const char* tool : {"second/tool", "first/tool"}) {
    writeTool(tool, ": newer");
    EXPECT_TRUE(isBuiltAgain()) << tool;
  }
  ::setenv("SLURM_JOB_ID", "7", 1);
  EXPECT_FALSE(isBuiltAgain());
  ::unsetenv("SLURM_JOB_ID");
  ::setenv("ANY_OTHER", "7", 1);
  EXPECT_TRUE(isBuiltAgain());
  ::unsetenv("ANY_OTHER");
}

TEST_F(Building, ADamagedInstallIsBuiltAgain) {
  const fs::path file = build("HEAD").slot.prefix / "tree/file";
  writeFile(file.parent_path() / "added by a subject", "");
  EXPECT_TRUE(build("HEAD").outcome.wasCached);
  writeFile(file, "two");
  EXPECT_EQ(installed("HEAD", "tree/file"), "one");
  fs::remove(file);
  EXPECT_EQ(installed("HEAD", "tree/file"), "one");
}

TEST_F(Building, RefusesToBuildUnderAKeyThatNoLongerHolds) {
  Builder builder(suite);
  const git::Commit commit = openRepository(suite).require("HEAD").commit;
  const Order order = builder.orderFor(builder.reserve(commit), commit.hash);
  setScript(R"(touch "$1/other")");
  EXPECT_THROW(Builder(suite).build(order, launcher, -1), InputError);
}

TEST_F(Building, OfSeveralJobsOneBuildsAndTheOthersWait) {
  setScript(R"(echo ran >>"$3/count"; until test -e "$3/go"; do sleep 0.01; done; touch "$1/x")");
  const auto job = [&](const std::string& scratch, int cancelFd) {
    launcher::Launcher own = newLauncher(scratch);
    return build("HEAD", own, cancelFd).outcome.wasCached;
  };
  auto first = std::async(std::launch::async, job, "first", -1);
  awaitFile("count");
  auto second = std::async(std::launch::async, job, "second", -1);
  const Descriptor cancelled(::eventfd(1, EFD_CLOEXEC));
  EXPECT_THROW(job("third", cancelled.get()), Interrupted);
  writeFile(suite.folder / "go", "");
  EXPECT_FALSE(first.get());
  EXPECT_TRUE(second.get());
  EXPECT_EQ(readFile(suite.folder / "count"), "ran\n");
}

TEST_F(Building, ACancelledBuildEndsAndLeavesNothingToTheNext) {
  setScript(R"(if test -e "$3/pid"; then touch "$1/x"; exit; fi
touch "$1/half"; echo $$ >"$3/pid"; exec sleep 600)");
  const Descriptor cancel(::eventfd(0, EFD_CLOEXEC));
  launcher::Launcher own = newLauncher("own");
  auto job = std::async(std::launch::async, [&] { build("HEAD", own, cancel.get()); });
  awaitFile("pid");
  ::eventfd_write(cancel.get(), 1);
  EXPECT_THROW(job.get(), Interrupted);
  EXPECT_TRUE(isGone("pid"));
  EXPECT_EQ(installed("HEAD", "half"), "(missing)");
}

TEST_F(Building, ACopyHasTheSameBytesInOtherFiles) {
  setScript(
      R"(mkdir "$1/bin"; cp file "$1/bin"; chmod +x "$1/bin/file"; ln -s bin/file "$1/link")");
  const Slot original = build("HEAD").slot;
  const Slot copy = Builder(suite).copy(original);
  EXPECT_EQ(copy.prefix.string().size(), original.prefix.string().size());
  EXPECT_EQ(readFile(copy.prefix / "link"), "one");
  EXPECT_FALSE(fs::equivalent(copy.prefix / "link", original.prefix / "link"));
  EXPECT_TRUE(findProgram("bin/file", "", copy.prefix));
}

TEST_F(Building, AnIncrementalBuildSeesOnlyWhatChanged) {
  suite.build->isIncremental = true;
  setScript(R"(echo ran >>"$2/count"; cp "$2/count" "$1"; ls >"$1/files"; stat -c %y same >"$1/time"
cat spoilt >"$1/spoilt"; echo more >>spoilt; touch leftover)");
  made.write("spoilt", "sound");
  made.commitFile("same", "");
  const std::string time = installed("HEAD", "time");
  fs::rename(made.folder / "file", made.folder / "renamed");
  made.commit("next");
  EXPECT_EQ(installed("HEAD", "count"), "ran\nran\n");
  EXPECT_EQ(installed("HEAD", "time"), time);
  EXPECT_EQ(installed("HEAD", "files"), "renamed\nsame\nspoilt\n");
  EXPECT_EQ(installed("HEAD", "spoilt"), "sound");
  suite.build->env["CFLAGS"] = "-O1";
  EXPECT_EQ(installed("HEAD", "count"), "ran\n");
}

TEST_F(Building, AFailedIncrementalBuildIsTriedFromClean) {
  suite.build->isIncremental = true;
  setScript(R"(echo ran >>"$3/count"; mkdir "$2/once"; cp file "$1")");
  EXPECT_EQ(installed("HEAD", "file"), "one");
  EXPECT_EQ(installed(made.commitFile("file", "two"), "file"), "two");
  EXPECT_EQ(readFile(suite.folder / "count"), "ran\nran\nran\n");
}

TEST(NightlySuite, HasEveryFamily) {
  const suite::Suite nightly = suite::loadSuite(IRFARM_SOURCE_DIR "/configs/nightly.toml", "");
  for (const generate::FamilyInfo& family : generate::families())
    EXPECT_THAT(nightly.workloads,
                testing::Contains(testing::Field(&suite::WorkloadSpec::generator, family.name)));
}

} // namespace
} // namespace irfarm::build
