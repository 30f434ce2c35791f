#include "harness/lab/launcher/counters.h"
#include "harness/lab/launcher/launcher.h"

#include <cmath>
#include <csignal>
#include <gmock/gmock.h>
#include <linux/perf_event.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irfarm::launcher {
namespace {

class LauncherTest : public testing::Test {
protected:
  Outcome run(const std::string& script, Limits limits = {60, 1 << 30}) {
    launcher.start({.program = "/bin/sh",
                    .arguments = {"sh", "-c", script},
                    .environment = {"PATH=" + searchPath()},
                    .folder = folder.path(),
                    .cores = {static_cast<std::uint32_t>(::sched_getcpu())},
                    .limits = limits});
    return launcher.wait();
  }

  bool isGone(const char* pidFile) const {
    return ::kill(std::stoi(readFile(folder.path() / pidFile)), 0) != 0;
  }

  /// Touched, so that this process is large before it starts the launcher.
  std::string ballast = std::string(256 << 20, 'x');
  TempFolder folder;
  Launcher launcher{fs::path(IRFARM_BIN_DIR) / "irfarm-launcher", folder.path()};
};

TEST_F(LauncherTest, ASubjectDoesNotInheritItsParentsPeakMemory) {
  const Outcome outcome = run("true");
  EXPECT_TRUE(outcome.succeeded());
  EXPECT_GT(outcome.totals[metrics::memory], 0);
  EXPECT_LT(outcome.totals[metrics::memory], static_cast<double>(ballast.size()) / 4);
}

TEST_F(LauncherTest, TellsAnErrorFromACrashAndKeepsEachOnesText) {
  EXPECT_EQ(describe(run("echo first >&2; exit 7"), {}), "exited with status 7");
  EXPECT_EQ(launcher.errorText(4), "rst\n");
  EXPECT_THAT(describe(run("echo second >&2; kill -SEGV $$"), {}), testing::HasSubstr("signal 11"));
  EXPECT_EQ(launcher.errorText(100), "second\n");
}

TEST_F(LauncherTest, KillsAnIdleOrphanThatLeftTheSession) {
  EXPECT_EQ(run("setsid sleep 1000 & echo $! > pid").ending, Ending::LeftProcesses);
  EXPECT_TRUE(isGone("pid"));
  EXPECT_TRUE(run("true").succeeded());
}

TEST_F(LauncherTest, CountsTheTimeOfOrphans) {
  // The kernel ends the orphan after a second of CPU time, as its own coarse ticks count it.
  const Outcome outcome = run("(ulimit -t 1; while :; do :; done) &");
  EXPECT_TRUE(outcome.succeeded());
  EXPECT_GT(outcome.totals[metrics::cpu], 0.3);
}

TEST_F(LauncherTest, EnforcesEachLimit) {
  EXPECT_EQ(run("sleep 1000", {0.1, 1 << 30}).ending, Ending::Timeout);
  EXPECT_EQ(run("tail /dev/zero", {60, 32 << 20}).ending, Ending::OutOfMemory);
  EXPECT_EQ(run("yes >&2").ending, Ending::Flooded);
}

// A software event takes the same path as the hardware ones, which many machines lack.
TEST(ChildCounter, CountsChildrenAndNotItself) {
  const ChildCounter counter(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
  [[maybe_unused]] const std::string touched(64 << 20, 'x');
  EXPECT_TRUE(std::isnan(counter.read()));
  std::string name = "true";
  const std::array<char*, 2> arguments{name.data(), nullptr};
  pid_t child = 0;
  ASSERT_EQ(::posix_spawnp(&child, "true", nullptr, nullptr, arguments.data(), environ), 0);
  ::waitpid(child, nullptr, 0);
  if (std::isnan(counter.read()) && whyNoCounters())
    GTEST_SKIP() << "it needs hardware counters, or at least perf events";
  EXPECT_GT(counter.read(), 10);
  EXPECT_LT(counter.read(), 2000);
}

} // namespace
} // namespace irfarm::launcher
