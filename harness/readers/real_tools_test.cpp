#include "harness/base/support/files.h"
#include "harness/base/support/text.h"
#include "harness/readers/testing.h"

#include <cstdlib>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irfarm::readers {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;

class RealTools : public testing::Test {
protected:
  std::string path(const char* name) const { return temp.path() / name; }

  /// Runs the command to success, and returns its standard error.
  std::string run(std::vector<std::string> command) const {
    std::vector<char*> arguments(command.size() + 1);
    std::ranges::transform(command, arguments.begin(),
                           [](std::string& word) { return word.data(); });
    const Descriptor log = openFile(path("stderr"), O_WRONLY | O_CREAT | O_TRUNC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, log.get(), STDERR_FILENO);
    pid_t child = 0;
    int status = -1;
    if (posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0)
      waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    std::string text = readFile(path("stderr"));
    EXPECT_EQ(status, 0) << shellJoin(command) << "\n" << text;
    return text;
  }

  TempFolder temp;
};

class MlirOpt : public RealTools, public testing::WithParamInterface<int> {};

TEST_P(MlirOpt, EveryDisplayNamesThePasses) {
  const std::string tool = "mlir-opt-" + std::to_string(GetParam());
  if (!findProgram(tool))
    GTEST_SKIP() << tool << " is not installed";
  writeFile(path("a.mlir"), "func.func @a() { return }\nfunc.func @b() { return }\n// -----\n"
                            "func.func @c() { return }\n");
  for (const std::string display : {"tree", "list"})
    for (const std::string threads : {"true", "false"})
      for (const bool isJson : {false, true}) {
        if (isJson && GetParam() < 19)
          continue;
        std::vector<std::string> command{
            tool,
            path("a.mlir"),
            "-o",
            path("b.mlir"),
            "--split-input-file",
            "--mlir-timing",
            "--pass-pipeline=builtin.module(func.func(cse,canonicalize,cse),symbol-dce)",
            "--mlir-pass-statistics",
            "--mlir-print-ir-after-all",
            "--mlir-timing-display=" + display,
            "--mlir-disable-threading=" + threads};
        if (isJson)
          command.emplace_back("--mlir-output-format=json");
        SCOPED_TRACE(shellJoin(command));
        const std::vector<std::string> names = phaseNames(readMlirTiming(run(command)));
        EXPECT_THAT(names, IsSupersetOf({"Parser", "CSE", "Canonicalizer", "SymbolDCE", "Rest"}));
        EXPECT_THAT(names, Not(Contains(testing::AnyOf("Total", "root"))));
      }
}

INSTANTIATE_TEST_SUITE_P(Releases, MlirOpt, testing::Values(16, 19, 22),
                         testing::PrintToStringParamName());

TEST_F(RealTools, ClangAndOptTraces) {
  if (!findProgram("clang-22") || !findProgram("opt-22"))
    GTEST_SKIP() << "clang-22 or opt-22 is not installed";
  writeFile(path("a.cpp"),
            "template <int N> constexpr int depth = depth<N - 1> + 1;\n"
            "template <> constexpr int depth<0> = 0;\nint f() { return depth<200>; }");
  run({"clang-22", "-S", "-emit-llvm", "-O1", "-ftime-trace", "-ftime-trace-granularity=0",
       path("a.cpp"), "-o", path("a.ll")});
  const Report clang = readTimeTrace(readFile(path("a.json")));
  EXPECT_THAT(phaseNames(clang), IsSupersetOf({"Frontend", "Backend"}));
  for (const Phase& phase : clang.phases)
    EXPECT_LE(phase.wallSeconds, named(clang.phases, "ExecuteCompiler").wallSeconds) << phase.name;

  run({"opt-22", "-O2", "--time-trace", "--time-trace-file=" + path("opt.json"), path("a.ll"), "-o",
       path("a.bc")});
  EXPECT_THAT(phaseNames(readTimeTrace(readFile(path("opt.json")))), Contains("InstCombinePass"));
}

TEST(SharedData, GoogleBenchmarkReports) {
  const char* data = std::getenv("IRFARM_SHARED_DATA");
  if (!data)
    GTEST_SKIP() << "IRFARM_SHARED_DATA is not set";
  const auto read = [&](const char* name) {
    return readGoogleBenchmark(readFile(fs::path(data) / name));
  };

  const Report units = read("google-benchmark/test1_run1.json");
  EXPECT_EQ(units.phases.size(), 14);
  EXPECT_DOUBLE_EQ(named(units.phases, "BM_SameTimes").cpuSeconds.value(), 10e-9);
  EXPECT_DOUBLE_EQ(named(units.phases, "BM_NotBadTimeUnit").wallSeconds.value(), 0.4);

  const Report repeated = read("google-benchmark/test3_run0.json");
  EXPECT_THAT(phaseNames(repeated), testing::ElementsAre("BM_Two", "medium"));
  EXPECT_DOUBLE_EQ(named(repeated.phases, "BM_Two").cpuSeconds.value(), 88e-9);
  EXPECT_THROW(read("google-benchmark/test4_run.json"), InputError); // Its rows have no times.

  const Report dtoa = read("dtoa-benchmark/epyc-7c13_linux_gcc13.3_ee50fc8.json");
  EXPECT_NEAR(named(dtoa.phases, "double-conversion/d1").cpuSeconds.value(), 7.0629e-3, 1e-7);
  EXPECT_TRUE(named(dtoa.counters, "double-conversion/d1.Throughput").higherIsBetter);
  EXPECT_FALSE(named(dtoa.counters, "double-conversion/d1.Time/double").higherIsBetter);
}

} // namespace
} // namespace irfarm::readers
