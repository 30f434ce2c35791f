#include "harness/base/support/files.h"
#include "harness/base/support/process.h"
#include "harness/readers/testing.h"

#include <gmock/gmock.h>

namespace irfarm::readers {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const auto readGcc = findReader("gcc-time-report")->parse;
const auto readLlvm = findReader("llvm-time-passes")->parse;

TEST(GccTimeReport, SumsTheTablesOfAllSources) {
  const std::string table = R"(a.c:1:2: warning: 3 things
Time variable                                   usr           sys          wall           GGC
 phase parsing                      :   0.25 ( 50%)   0.50 (100%)   1.00 ( 50%)  1326k ( 83%)
 |name lookup                       :   0.25 (100%)   0.00 (  0%)   0.25 ( 12%)   880  (  0%)
 TOTAL                              :   0.50          0.50          2.00         1607k
a.c:7: 3 (4%)
)";
  const Report report = readGcc(table + table);
  ASSERT_THAT(phaseNames(report), ElementsAre("phase parsing", "name lookup"));
  EXPECT_EQ(report.phases[0].cpuSeconds, 1.5);
  EXPECT_EQ(report.phases[0].wallSeconds, 2);
  EXPECT_THAT([&] { readGcc(table.substr(0, table.find(" TOTAL"))); },
              ThrowsMessage<InputError>(HasSubstr("ends before")));
  EXPECT_THAT([] { readGcc("a.c: fine"); }, ThrowsMessage<InputError>(HasSubstr("-ftime-report")));
}

TEST(GccTimeReport, MayHaveOnlyWallTime) {
  const Report report = readGcc("Time variable      wall           GGC\n tree PRE  :   0.50 ( 50%) "
                                " 12k (  8%)\n TOTAL  :   1.00   150k\n");
  EXPECT_EQ(named(report.phases, "tree PRE").wallSeconds, 0.5);
  EXPECT_EQ(named(report.phases, "tree PRE").cpuSeconds, std::nullopt);
}

TEST(LlvmTimePasses, FindsItsColumnsAndSumsInstances) {
  const std::string text = R"(  Total Execution Time: 2.0000 seconds (3.0000 wall clock)

   ---User Time---   --System Time--   --User+System--   ---Wall Time---  ---Instr---  --- Name ---
   0.5000 ( 50.0%)   0.2500 (100.0%)   0.7500 ( 60.0%)   1.0000 ( 50.0%)      12345  Machine LICM
   0.2500 ( 25.0%)   0.0000 (  0.0%)   0.2500 ( 20.0%)   0.5000 ( 25.0%)        678  Machine LICM #2
   0.2500 ( 25.0%)   0.0000 (  0.0%)   0.2500 ( 20.0%)   0.5000 ( 25.0%)          9  2-Address (late)
   1.0000 (100.0%)   0.2500 (100.0%)   1.2500 (100.0%)   2.0000 (100.0%)      13032  Total

   ---Wall Time---  --- Name ---
        -----       Parse IR
        -----       Total
)";
  const Report report = readLlvm(text);
  ASSERT_THAT(phaseNames(report), ElementsAre("Machine LICM", "2-Address (late)", "Parse IR"));
  EXPECT_EQ(report.phases[0].cpuSeconds, 1);
  EXPECT_EQ(report.phases[0].wallSeconds, 1.5);
  EXPECT_THAT([&] { readLlvm(text.substr(0, text.rfind("Total"))); },
              ThrowsMessage<InputError>(HasSubstr("ends before")));
  EXPECT_THAT([] { readLlvm(""); }, ThrowsMessage<InputError>(HasSubstr("-time-passes")));
}

TEST(TimeReports, OfTheInstalledCompilersNameTheirPasses) {
  if (!findProgram("clang-22"))
    GTEST_SKIP() << "clang-22 is not installed";
  const TempFolder temp;
  const auto reportOf = [&](const char* compiler) {
    return runProcess({.arguments = {compiler, "-O2", "-ftime-report", "-xc", "-c", "-", "-o",
                                     temp.path() / "a.o"},
                       .input = "int twice(int n) { return 2 * n; }"})
        .error;
  };
  EXPECT_THAT(phaseNames(readGcc(reportOf("gcc"))), Contains("phase setup"));
  EXPECT_THAT(phaseNames(readLlvm(reportOf("clang-22"))), Contains("InstCombinePass"));
}

} // namespace

} // namespace irfarm::readers
