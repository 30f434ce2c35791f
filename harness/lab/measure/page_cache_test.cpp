#include "harness/lab/measure/page_cache.h"

#include <array>
#include <csignal>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>

namespace irfarm::measure {
namespace {

/// Whether a copy of `sleep` is still running once its file has been cached anew.
bool outlastsReload(std::string variable, std::string seconds) {
  const TempFolder folder;
  std::string program = fs::canonical(folder.path()) / "sleep";
  fs::copy_file("/bin/sleep", program);
  const std::array<char*, 3> arguments{program.data(), seconds.data()};
  const std::array<char*, 2> environment{variable.data()};
  pid_t child = 0;
  if (::posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments.data(),
                    environment.data()) != 0)
    throw std::runtime_error("cannot start " + program);
  const auto has = [&](const char* name) {
    return !tryReadFile(fs::path("/proc") / std::to_string(child) / name).value_or("").empty();
  };
  for (int attempt = 0; attempt < 1000 && !has("environ"); ++attempt)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));

  PageCache().makeAlike(std::set<fs::path>{program}, std::set<fs::path>{});
  const bool isRunning = has("maps");
  ::kill(child, SIGKILL);
  ::waitpid(child, nullptr, 0);
  return isRunning;
}

TEST(PageCache, WaitsForASubjectThatMapsTheFileAndForNoOtherProcess) {
  EXPECT_FALSE(outlastsReload("IRFARM_PAD=", "1"));
  EXPECT_TRUE(outlastsReload("OTHER=", "60"));
}

} // namespace
} // namespace irfarm::measure
