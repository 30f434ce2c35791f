#include "harness/base/support/error.h"
#include "harness/base/support/process.h"

#include <csignal>
#include <gmock/gmock.h>

namespace irfarm {
namespace {

TEST(Process, PassesArgumentsAsTextAndCapturesBothStreams) {
  const TempFolder folder;
  const ProcessResult result = runProcess(
      {.arguments = {"sh", "-c", R"(echo "$1 $EXTRA"; pwd -P >&2; exit 3)", "sh", "$(a); *"},
       .folder = folder.path(),
       .environment = {{"EXTRA", "more"}}});
  EXPECT_EQ(result.output, "$(a); * more\n");
  EXPECT_EQ(result.error, fs::canonical(folder.path()).string() + "\n");
  EXPECT_EQ(result.ending(), "exited with status 3");
}

TEST(Process, TakesInputLargerThanAPipeWhetherOrNotItIsRead) {
  const std::string input(3 << 20, 'x');
  EXPECT_TRUE(runProcess({.arguments = {"cat"}, .input = input}).output == input);
  EXPECT_TRUE(runProcess({.arguments = {"true"}, .input = input}).succeeded());
}

TEST(Process, KillsAtTheTimeout) {
  EXPECT_EQ(runProcess({.arguments = {"sleep", "600"}, .timeoutSeconds = 0.05}).ending(),
            "timed out");
}

TEST(Process, DoesNotWaitForADaemonThatHoldsItsOutput) {
  const ProcessResult result = runProcess({.arguments = {"sh", "-c", "sleep 600 & echo $!"}});
  EXPECT_EQ(::kill(std::stoi(result.output), SIGKILL), 0);
}

TEST(Process, AChildInheritsNeitherMpiNorIgnoredSignals) {
  ::setenv("PMIX_RANK", "0", 1);
  const auto before = std::signal(SIGUSR2, SIG_IGN);
  const ProcessResult result =
      runProcess({.arguments = {"sh", "-c", "echo \"${PMIX_RANK-none}\"; kill -USR2 $$"}});
  std::signal(SIGUSR2, before);
  ::unsetenv("PMIX_RANK");
  EXPECT_EQ(result.output, "none\n");
  EXPECT_EQ(result.signal, SIGUSR2);
}

TEST(Process, AMissingProgramIsAnInputError) {
  EXPECT_THROW(runProcess({.arguments = {"no-such-program"}}), InputError);
}

} // namespace
} // namespace irfarm
