#include "harness/base/support/random.h"
#include "harness/base/support/text.h"
#include "harness/readers/report_builder.h"
#include "harness/readers/testing.h"

#include <array>
#include <cmath>
#include <gmock/gmock.h>
#include <set>

namespace irfarm::readers {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Reader = Report (*)(std::string_view);

std::string refusal(Reader read, std::string_view text) {
  try {
    read(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

double wall(const Report& report, std::string_view name) {
  return named(report.phases, name).wallSeconds.value();
}

const std::string metrics = R"({
 "phases": [{"name": "verify", "cpu_s": 1, "wall_s": 0.5}, {"name": "link", "wall_s": 2, "cpu_s": null},
            {"name": "verify", "cpu_s": 0.25, "wall_s": 0.25}],
 "counters": [{"name": "fused", "value": 3, "unit": "ops", "better": "higher", "exact": true},
              {"name": "spills", "value": 1}, {"name": "spills", "value": 2}]})";

TEST(Irfarm, SumsRepeatedNames) {
  const Report report = readIrfarm(metrics);
  ASSERT_THAT(phaseNames(report), ElementsAre("verify", "link"));
  EXPECT_EQ(report.phases[0].cpuSeconds, 1.25);
  EXPECT_EQ(report.phases[0].wallSeconds, 0.75);
  EXPECT_EQ(report.phases[1].cpuSeconds, std::nullopt);
  EXPECT_THAT(named(report.counters, "fused"),
              testing::FieldsAre("fused", 3, "ops", true, true, true));
  EXPECT_THAT(named(report.counters, "spills"),
              testing::FieldsAre("spills", 3, "", false, false, true));
}

TEST(Irfarm, NamesWhatIsWrong) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"{}", R"("phases" or "counters")"},
      {"{\n\"phases\": [", "line 2"},
      {R"({"phases": []} {"phases": []})", "must not be followed"},
      {R"({"phases": {}})", "phases: expected an array"},
      {R"({"phases": [{"cpu_s": 1}]})", "phases[0].name"},
      {R"({"phases": [{"name": "a", "cpu_s": "1"}]})", "phases[0].cpu_s: expected a number"},
      {R"({"phases": [{"name": "a", "cpu_s": -1}]})", "0 or more"},
      {R"({"phases": [{"name": "a", "cpu": 1}]})", "wall_s"},
      {R"({"phases": [{"name": "a", "cpu_s": 1e308}, {"name": "a", "cpu_s": 1e308}]})", "finite"},
      {R"({"counters": [{"name": "a", "value": NaN}]})", "finite"},
      {R"({"counters": [{"name": "a", "value": 1, "better": "less"}]})", "\"lower\""},
      {R"({"counters": [{"name": "a", "value": 1}, {"name": "a", "value": 1, "unit": "B"}]})",
       "another unit"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(refusal(readIrfarm, text), HasSubstr(message)) << text;
}

const std::string timingText = R"(a.mlir:1:1: warning: 9.0 (1%) of something
  Total Execution Time: 0.9000 seconds

  ----User Time----  ----Wall Time----  ----Name----
    1.0000 ( 50.0%)    0.5000 ( 55.6%)  'func.func' Pipeline
    0.5000 ( 25.0%)    0.2500 ( 27.8%)    CSE
a remark from another thread
    0.0000 (  nan%)    0.0000 ( -nan%)      (A) DominanceInfo
    1.0000 ( 50.0%)    0.5000 ( 55.6%)  CSE
   -0.1000 (-11.1%)   -0.1250 (-11.1%)  Rest
    2.0000 (100.0%)    0.9000 (100.0%)  Total
    7.0000 (100.0%)    7.0000 (100.0%)  Another tool's row
)";

const std::string timingJson = R"(note: "wall" is [not] a report
[
{"user": {"duration":   9.0000, "percentage":  nan}, "wall": {"duration":   0.5000, "percentage": -nan}, "name": "Say "hi"", "passes": [
  {"user": {"duration":   9.0000, "percentage":  1.0}, "wall": {"duration":   0.2500, "percentage": 1.0}, "name": "CSE", "passes": [
  {}]},
{}]},
{"wall": {"duration":  -0.1250, "percentage": -1.0}, "name": "Rest"}
{"wall": {"duration":   0.9000, "percentage": 100.0}, "name": "Total"}
]
)";

TEST(MlirTiming, ReadsWallTimeAmongOtherText) {
  const Report report = readMlirTiming(timingText);
  EXPECT_THAT(phaseNames(report),
              ElementsAre("'func.func' Pipeline", "CSE", "(A) DominanceInfo", "Rest"));
  EXPECT_EQ(wall(report, "CSE"), 0.75);
  EXPECT_EQ(wall(report, "Rest"), -0.125);
  EXPECT_EQ(named(report.phases, "CSE").cpuSeconds, std::nullopt);
}

TEST(MlirTiming, ReadsJsonThatIsNotValid) {
  const Report report = readMlirTiming(timingJson);
  EXPECT_THAT(phaseNames(report), ElementsAre("Say \"hi\"", "CSE", "Rest"));
  EXPECT_EQ(wall(report, "CSE"), 0.25);
}

TEST(MlirTiming, SumsSeveralReports) {
  EXPECT_EQ(wall(readMlirTiming(timingText + timingJson + timingText), "CSE"), 1.75);
}

TEST(MlirTiming, RefusesAnAbsentOrCutReport) {
  EXPECT_THAT(refusal(readMlirTiming, "hello"), HasSubstr("--mlir-timing"));
  EXPECT_THAT(refusal(readMlirTiming, timingText.substr(0, timingText.find("Rest"))),
              HasSubstr("ends before"));
}

const std::string trace = R"({"traceEvents": [
 {"ph": "X", "tid": 1, "ts": 10, "dur": 30, "name": "Instantiate"},
 {"ph": "X", "tid": 1, "ts": 0, "dur": 100, "name": "Instantiate"},
 {"ph": "X", "tid": 1, "ts": 200, "dur": 50, "name": "Instantiate"},
 {"ph": "X", "tid": 2, "ts": 0, "dur": 5, "name": "Instantiate"},
 {"ph": "b", "tid": 1, "ts": 300, "name": "Source"}, {"ph": "e", "tid": 1, "ts": 320, "name": "Source"},
 {"ph": "B", "tid": 1, "ts": 400, "name": "Emit"}, {"ph": "E", "tid": 1, "ts": 407},
 {"ph": "M", "name": "process_name"}]})";

TEST(TimeTrace, CountsNestedRepeatsOnce) {
  const Report report = readTimeTrace(trace);
  EXPECT_THAT(phaseNames(report), ElementsAre("Instantiate", "Source", "Emit"));
  EXPECT_DOUBLE_EQ(wall(report, "Instantiate"), 155e-6);
  EXPECT_DOUBLE_EQ(wall(report, "Source"), 20e-6);
  EXPECT_DOUBLE_EQ(wall(report, "Emit"), 7e-6);
}

TEST(TimeTrace, PrefersTotals) {
  const Report report = readTimeTrace(R"([{"ph": "X", "ts": 0, "dur": 10, "name": "Frontend"},
                                          {"ph": "X", "ts": 0, "dur": 12, "name": "Total Frontend"}])");
  EXPECT_THAT(phaseNames(report), ElementsAre("Frontend"));
  EXPECT_DOUBLE_EQ(wall(report, "Frontend"), 12e-6);
}

const std::string benchmarks = R"(Seeding {random} data
{"context": {"load_avg": [NaN]}, "benchmarks": [
 {"name": "NaN/8", "run_type": "iteration", "iterations": 9, "real_time": 990, "cpu_time": 900,
  "time_unit": "ns", "bytes_per_second": 10, "miss_rate": 1, "ratio": -Infinity, "label": "x"},
 {"name": "NaN/8", "run_type": "iteration", "iterations": 9, "real_time": 1.01, "cpu_time": 1.1,
  "time_unit": "us", "bytes_per_second": 30, "miss_rate": NaN},
 {"name": "NaN/8_mean", "run_type": "aggregate", "real_time": 5, "cpu_time": 5, "time_unit": "s"},
 {"name": "Old_RMS", "rms": 0.1},
 {"name": "Bad", "error_occurred": true, "error_message": "no file", "real_time": 0},
 {"name": "Bad", "error_occurred": true, "error_message": "no file", "real_time": 0},
 {"name": "Gpu", "skipped": true, "skip_message": "no device", "real_time": 0}]}
Done.)";

TEST(GoogleBenchmark, AveragesRepetitionsAcrossUnits) {
  const Report report = readGoogleBenchmark(benchmarks);
  ASSERT_THAT(phaseNames(report), ElementsAre("NaN/8"));
  EXPECT_DOUBLE_EQ(wall(report, "NaN/8"), 1e-6);
  EXPECT_DOUBLE_EQ(report.phases[0].cpuSeconds.value(), 1e-6);
  EXPECT_TRUE(report.phases[0].perIteration);
  EXPECT_THAT(
      report.counters,
      ElementsAre(testing::FieldsAre("NaN/8.bytes_per_second", 20, "bytes/s", true, false, false),
                  testing::FieldsAre("NaN/8.miss_rate", 1, "", false, false, false)));
  EXPECT_THAT(report.omissions, ElementsAre(testing::FieldsAre("Bad", "no file", true),
                                            testing::FieldsAre("Gpu", "no device", false)));
}

TEST(GoogleBenchmark, NamesTheFlagAtFault) {
  EXPECT_THAT(refusal(readGoogleBenchmark, "BM_Sort  12 ns  12 ns"),
              HasSubstr("--benchmark_format=json"));
  EXPECT_THAT(refusal(readGoogleBenchmark, R"({"benchmarks": [{"run_type": "aggregate"}]})"),
              HasSubstr("aggregates_only"));
  EXPECT_THAT(refusal(readGoogleBenchmark,
                      R"({"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "h"}]})"),
              HasSubstr("benchmarks[0].time_unit"));
}

TEST(EveryReader, RefusesWhatIsNoReport) {
  for (const Reader read : {readIrfarm, readMlirTiming, readTimeTrace, readGoogleBenchmark})
    for (const std::string& text :
         {std::string(), std::string("null"), std::string("[1e999]"), std::string("[[], 3]"),
          std::string(1000, '\0'), std::string(200'000, '['), "{\"" + std::string(200'000, 'a')}) {
      const std::string message = refusal(read, text);
      EXPECT_NE(message, "(accepted)");
      EXPECT_LT(message.size(), 1000);
    }
}

TEST(EveryReader, KeepsItsPromisesOnDamagedReports) {
  const std::array<std::string_view, 14> splices{
      "", "\"", "{", "]", ",", "\xff", "e308", "e999", "-", "NaN", "null", "\\u0000", "\\", "\n"};
  const std::vector<std::pair<Reader, std::string>> samples{{readIrfarm, metrics},
                                                            {readMlirTiming, timingText},
                                                            {readMlirTiming, timingJson},
                                                            {readTimeTrace, trace},
                                                            {readGoogleBenchmark, benchmarks}};
  Random random(1);
  int accepted = 0;
  for (int trial = 0; trial < 10'000; ++trial) {
    auto [read, text] = samples[trial % samples.size()];
    const std::size_t at = random.below(text.size());
    const std::size_t removed = random.below(4);
    text.replace(at, removed, splices[random.below(splices.size())]);
    if (refusal(read, text) != "(accepted)")
      continue;
    ++accepted;
    const Report report = read(text);
    std::set<std::string> names;
    for (const Phase& phase : report.phases) {
      ASSERT_TRUE(names.insert(phase.name).second && validUtf8(phase.name) == phase.name) << text;
      ASSERT_TRUE(std::isfinite(phase.cpuSeconds.value_or(0)) &&
                  std::isfinite(phase.wallSeconds.value_or(0)))
          << text;
    }
    for (const Counter& counter : report.counters)
      ASSERT_TRUE(std::isfinite(counter.value)) << text;
  }
  EXPECT_GT(accepted, 1000);
}

TEST(Limits, ALongNameIsRefusedRatherThanDropped) {
  const auto report = [](std::size_t length) {
    const std::string start = R"({"wall": {"duration": 1, "percentage": 1}, "name": ")";
    return start + std::string(length, 'a') + "\"}," + start + "Total\"}";
  };
  EXPECT_EQ(readMlirTiming(report(limits::nameBytes)).phases.size(), 1U);
  EXPECT_THAT(refusal(readMlirTiming, report(limits::nameBytes + 1)),
              HasSubstr("longer than 4096 bytes"));
}

TEST(Limits, BoundNamesAndErrors) {
  ReportBuilder builder;
  for (std::size_t number = 0; number < limits::names; ++number) {
    if (number <= limits::errors)
      builder.add(Omission{std::to_string(number), std::string(number == 0 ? 5000 : 1, 'a')});
    else
      builder.add(Phase{std::to_string(number), 1});
  }
  builder.add(Phase{"1000", 1});
  EXPECT_THROW(builder.add(Counter{"one more"}), InputError);
  const Report report = std::move(builder).finish();
  EXPECT_EQ(report.omissions.at(0).message.size(), limits::errorBytes);
  EXPECT_EQ(report.omissions.at(limits::errors - 1).message, "a");
  EXPECT_EQ(report.omissions.at(limits::errors).message, "");
}

} // namespace
} // namespace irfarm::readers
