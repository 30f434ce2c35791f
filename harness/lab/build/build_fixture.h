#pragma once

#include "harness/lab/build/builder.h"
#include "harness/lab/git/test_repository.h"

#include <gmock/gmock.h>

namespace irfarm::build {

/// A suite beside its repository, whose build script gets the prefix, the build folder, and the
/// suite's folder as $1 to $3.
class BuildFixture : public testing::Test {
protected:
  BuildFixture() {
    suite.build = {.repo = made.folder,
                   .command = {"sh", "{suite_dir}/build.sh", "{prefix}", "{build_dir}",
                               "{suite_dir}", "{jobs}"},
                   .cache = suite.folder / "cache",
                   .env = {{"PATH", "/usr/bin:/bin"}}};
    setScript(R"(cp -R . "$1/tree")");
  }

  void setScript(const std::string& script) const {
    writeFile(suite.folder / "build.sh", "set -e\n" + script + "\n");
  }

  struct Built {
    Slot slot;
    Outcome outcome;
  };

  Built build(const std::string& revision) { return build(revision, launcher); }

  Built build(const std::string& revision, launcher::Launcher& through, int cancelFd = -1) const {
    Builder builder(suite);
    const git::Commit commit = openRepository(suite).require(revision).commit;
    Built built{builder.reserve(commit)};
    Order order = builder.orderFor(built.slot, commit.hash);
    order.cores = {core};
    built.outcome = builder.build(order, through, cancelFd);
    EXPECT_EQ(builder.isBuilt(built.slot), built.outcome.error.empty());
    return built;
  }

  /// A file that building `revision` installs, or else why there is none.
  std::string installed(const std::string& revision, const std::string& name) {
    const auto [slot, outcome] = build(revision);
    return tryReadFile(slot.prefix / name).value_or("(missing)" + outcome.error + outcome.log);
  }

  launcher::Launcher newLauncher(const std::string& scratch) const {
    fs::create_directory(temp.path() / scratch);
    return {fs::path(IRFARM_BIN_DIR) / "irfarm-launcher", temp.path() / scratch};
  }

  git::TestRepository made;
  TempFolder temp;
  suite::Suite suite{.folder = temp.path()};
  std::uint32_t core = ::sched_getcpu();
  launcher::Launcher launcher = newLauncher("scratch");
};

} // namespace irfarm::build
