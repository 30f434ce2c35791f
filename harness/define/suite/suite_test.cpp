#include "harness/base/support/random.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/suite_fixture.h"

namespace irfarm::suite {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Loading = SuiteFixture;

const std::string workload = R"([[workloads]]
name = "w"
generator = "branches"
sizes = [400, 1e2, 200, 400]
)";

TEST_F(Loading, FillsInDefaults) {
  const Suite suite = load(workload);
  EXPECT_EQ(suite.name, "s");
  EXPECT_EQ(suite.folder, folder);
  EXPECT_EQ(suite.text, workload);
  ASSERT_EQ(suite.subjects.size(), 1);
  EXPECT_EQ(suite.subjects[0].name, "default");
  EXPECT_EQ(suite.subjects[0].prefix, "/opt/irfarm");
  const WorkloadSpec& bundled = suite.workloads.at(0);
  EXPECT_THAT(bundled.sizes, ElementsAre(100, 200, 400));
  EXPECT_EQ(bundled.suffix, ".mlir");
  EXPECT_EQ(bundled.phases, "irfarm");
  EXPECT_EQ(bundled.measure.maxSamples, std::nullopt);
  EXPECT_FALSE(suite.build);
}

TEST_F(Loading, ExpandsSubjectsButNotCommands) {
  const Suite suite = load(R"([[subjects]]
name = "a"
vars = { prefix = "inst/", cc = "{prefix}/é", v = 1.10, n = 1_000, flags = ["-I{suite_dir}", 2] }
env = { LIB = "{prefix}/lib", THREADS = 4 }
compile_args = ["--threads", "{n}"]
)" + workload + R"(command = ["{cc}", "{flags}", "{input}"])");
  const SubjectSpec& subject = suite.subjects.at(0);
  EXPECT_EQ(subject.prefix, folder / "inst");
  EXPECT_FALSE(subject.vars.contains("prefix"));
  EXPECT_THAT(subject.vars.at("cc").items, ElementsAre(folder / "inst/é"));
  EXPECT_THAT(subject.vars.at("v").items, ElementsAre("1.10"));
  EXPECT_THAT(subject.vars.at("n").items, ElementsAre("1000"));
  EXPECT_THAT(subject.vars.at("flags").items, ElementsAre("-I" + folder.string(), "2"));
  EXPECT_TRUE(subject.vars.at("flags").isList);
  EXPECT_EQ(subject.env.at("LIB"), folder / "inst/lib");
  EXPECT_EQ(subject.env.at("THREADS"), "4");
  EXPECT_THAT(subject.compileArgs, ElementsAre("--threads", "{n}"));
  EXPECT_THAT(suite.workloads.at(0).command, ElementsAre("{cc}", "{flags}", "{input}"));
  EXPECT_EQ(suite.workloads.at(0).phases, "");
}

TEST_F(Loading, WorkloadsOverrideMeasure) {
  const Measure measure = load(R"([measure]
metric = "wall"
threshold = "3 %"
memory_limit = "8 GB"
timeout = "1h 30m"
)" + workload + R"(threshold = "5%"
measure = { timeout = 30, pairing = "interleaved" })")
                              .workloads.at(0)
                              .measure;
  EXPECT_EQ(measure.metric, metrics::wall);
  EXPECT_DOUBLE_EQ(measure.threshold, 0.05);
  EXPECT_EQ(measure.memoryLimitBytes, 8'000'000'000);
  EXPECT_DOUBLE_EQ(measure.timeoutSeconds, 30);
  EXPECT_EQ(measure.pairing, Pairing::Interleaved);
}

TEST_F(Loading, TheDefaultMinimumGivesWayToTheMaximum) {
  const auto least = [&](const std::string& text) {
    return load(text).workloads.at(0).measure.minSamples;
  };
  EXPECT_EQ(least("[measure]\nmax_samples = 3\n" + workload), 3);
  EXPECT_EQ(least("[measure]\nmax_samples = 3\n" + workload + "max_samples = 50"), 6);
  EXPECT_EQ(least(workload + "min_samples = 1000"), 1000);
  EXPECT_EQ(least("[measure]\nmax_samples = 8\n" + workload +
                  "min_samples = 20\nmeasure.max_samples = 30"),
            20);
}

TEST_F(Loading, ReadsAnOwnGenerator) {
  const WorkloadSpec own = load(R"([[workloads]]
name = "w"
generate = ["gen", "{depth}", "{seed}"]
params = { depth = 3 }
suffix = "c"
seed = 7
shards = 4
command = ["cc", "-D{depth}", "{input}", "{metrics}"]
check = ["test", "-s", "{output}"]
phases = "irfarm"
warmup = 2
cores = 3
gpus = 1)")
                               .workloads.at(0);
  EXPECT_THAT(own.sizes, ElementsAre(1));
  EXPECT_EQ(own.params.at("depth"), "3");
  EXPECT_EQ(own.suffix, ".c");
  EXPECT_THAT(own.check, ElementsAre("test", "-s", "{output}"));
  EXPECT_THAT((std::vector<std::uint64_t>{own.seed, own.shards, own.warmup, own.cores.value_or(0),
                                          own.gpus}),
              ElementsAre(7, 4, 2, 3, 1));
}

TEST_F(Loading, ReadsBundledKeysAndBuild) {
  const Suite suite = load(workload + R"(target = "simt"
stop_after = "verify"
run_args = ["--legacy", "x"]
[build]
command = ["sh", "{suite_dir}/b.sh", "{source}", "{build_dir}", "{prefix}", "-j{jobs}"]
timeout = "2h"
cache = "cache")");
  EXPECT_EQ(suite.workloads.at(0).target, Target::Simt);
  EXPECT_EQ(suite.workloads.at(0).stopAfter, "verify");
  EXPECT_THAT(suite.workloads.at(0).runArgs, ElementsAre("--legacy", "x"));
  ASSERT_TRUE(suite.build);
  EXPECT_EQ(suite.build->repo, ".");
  EXPECT_DOUBLE_EQ(suite.build->timeoutSeconds, 7200);
  EXPECT_EQ(suite.build->cache, folder / "cache");
  EXPECT_FALSE(suite.build->isIncremental);
}

TEST_F(Loading, ReadsWhatDecidesABuildsKeyAndCache) {
  write("flags.txt");
  const std::string start = workload + "[build]\ncommand = ['make']\n";
  const Build build = load(start + R"(cache_size = "2GiB"
incremental = true
env = { CC = "{suite_dir}/cc" }
toolchain = ["rustc", "-vV"]
inputs = "flags.txt")")
                          .build.value();
  EXPECT_EQ(build.cacheBytes, 2ULL << 30);
  EXPECT_TRUE(build.isIncremental);
  EXPECT_EQ(build.env.at("CC"), folder / "cc");
  EXPECT_THAT(build.toolchain, ElementsAre("rustc", "-vV"));
  EXPECT_THAT(build.inputs, ElementsAre(folder / "flags.txt"));

  EXPECT_THAT(refusal(start + "incremental = 'yes'"), testing::HasSubstr("true or false"));
  EXPECT_THAT(refusal(start + "inputs = ['gone']"), testing::HasSubstr("gone is not a file"));
  EXPECT_THAT(refusal(start + "toolchain = ['{prefix}/cc']"), testing::HasSubstr("{prefix}"));
}

TEST_F(Loading, ReadsWhatWindowsSaves) {
  std::string latin1 = "name = \"caf\xe9\"\r\n";
  for (const std::string_view line : split(workload, '\n'))
    latin1 += std::string(line) + "\r\n";
  const std::string utf8 = std::string(latin1).replace(latin1.find('\xe9'), 1, "é");
  const Suite suite = load("\uFEFF" + utf8);
  EXPECT_EQ(suite.name, "café");
  EXPECT_EQ(suite.text, utf8);
  for (const std::string& bytes : {latin1, std::string("\xff\xfen\0", 4)})
    EXPECT_THAT(refusal(bytes),
                HasSubstr("s.toml: line 1 is not UTF-8 text; save the file as UTF-8"));
}

TEST_F(Loading, NamesAFileThatCannotBeRead) {
  EXPECT_THAT(errorOf([&] { loadSuite(folder / "no.toml", "/"); }),
              HasSubstr("no.toml: No such file"));
  EXPECT_THAT(errorOf([&] { loadSuite(temp.path(), "/"); }), HasSubstr("Is a directory"));
}

TEST_F(Loading, TheStarterAndItsExamplesLoad) {
  const std::string starter = starterSuite();
  EXPECT_EQ(load(starter).subjects.size(), 2);

  std::string uncommented;
  for (const std::string_view line : split(starter, '\n')) {
    const bool isExample = line.starts_with("# [[") ||
                           (line.starts_with("# ") && line.find(" = ") != std::string_view::npos);
    if (!line.starts_with("vars"))
      uncommented += std::string(line.substr(isExample ? 2 : 0)) + "\n";
  }
  write("corpus/a.mlir");
  write("big.mlir");
  write("build/compile_commands.json",
        R"([{"directory": "..", "file": "big.mlir", "command": "cc big.mlir"}])");
  EXPECT_EQ(load(uncommented).workloads.size(), 6);
}

TEST_F(Loading, ADamagedSuiteLoadsOrIsRefusedWithItsLine) {
  constexpr std::string_view marks = "[]{}=,.\"'#\\\n\r 0e-:_\xc3";
  const std::string original =
      "[measure]\nthreshold = \"2%\"\ntimeout = 1.5\n[[subjects]]\nname = 'é'\n"
      "vars = { a = [1, \"b\"], c = true }\n" +
      workload + "command = [\"{a}\"]\n";
  Random random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = original;
    for (std::uint64_t edits = 1 + random.below(3); edits > 0; --edits) {
      const std::size_t at = random.below(text.size());
      const std::size_t removed = random.below(8) == 0 ? text.size() : random.below(3);
      text.replace(at, removed, 1, marks[random.below(marks.size())]);
    }
    const std::string message = refusal(text);
    ASSERT_TRUE(message == "(accepted)" || message.starts_with("s.toml:")) << text << message;
  }
}

} // namespace
} // namespace irfarm::suite
