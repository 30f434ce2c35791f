#include "harness/base/support/error.h"
#include "harness/store/exchange/csv_rows.h"
#include "harness/store/exchange/dates.h"
#include "harness/store/exchange/imported.h"
#include "harness/store/exchange/numbers.h"
#include "harness/store/exchange/units.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace irfarm::exchange {
namespace {

using testing::HasSubstr;

/// Its values as "workload=value ...", or why it was refused.
std::string outcomeOf(const std::string& bytes, const Hints& hints = {}) {
  try {
    std::vector<std::string> values;
    for (const Batch& batch : readImport("in", bytes, hints).batches)
      for (const Execution& execution : batch.executions)
        for (const Value& value : execution.values)
          values.push_back(fmt::format("{}={}", execution.name.workload, value.value));
    return fmt::to_string(fmt::join(values, " "));
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Csv, ReadsTheSameHoweverItWasSaved) {
  for (const char* text : {
           "workload,value\na,1234.5\nb,0.25",
           "\uFEFFworkload,value\r\na,1234.5\r\nb,0.25\r\n",
           "workload,value\ra,1234.5\rb,0.25\r",
           "workload;value\na;1.234,5\nb;0,25\n",
           "sep=|\nworkload|value\na|1234.5\nb|.25\n",
           "workload\tvalue\na\t1234,5\nb\t2,5E-01\n",
           "\"Nightly\" times, 2024\n,\n Value , WORKLOAD ,\n\"1,234.5\", a,\n,,\n+0.25,b\n",
           "workload,\"Value\n(ms)\"\na,1234500\nb,250\n",
           "workload,value\na,1234.5 s\nb,250ms\nc,N/A\n",
           "workload,value\na,1234.5\n\uFEFFworkload,value\nb,0.25\n",
           "workload,value,unit\na,1234.5,s\nb,250000,µs\nSource: CI\n",
       })
    EXPECT_EQ(outcomeOf(text), "a=1234.5 b=0.25") << text;
}

TEST(Csv, KeepsAWorkloadCalledTotal) {
  EXPECT_EQ(outcomeOf("workload,value\na,1\nb,2\ntotal,3\n"), "a=1 b=2 total=3");
  EXPECT_THAT(readCsv("workload,value\nTotal,3 s\n").notes,
              testing::Contains(HasSubstr("like a footer")));
}

TEST(Csv, NamesTheCauseLineAndColumn) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"workload;value\na;1,234\n", "line 2, column 2 (value): '1,234' could be 1234 or 1.234"},
      {"workload;value\na;1,5\nb;2.5\n", "line 3, column 2 (value): '2.5' does not fit"},
      {"workload,value\na,1,5\n", "line 2, column 3: the header has only 2 columns"},
      {"workload,value\n\"a\nb\",1\nc,fast\n", "line 4, column 2 (value): 'fast' is not"},
      {"workload,value,unit\na,1,5\n", "line 2, column 3 (unit): '5' is no unit"},
      {"workload,value\na,1e999\n", "not a finite number"},
      {"workload,value\na,-1\n", "cannot be negative"},
      {"workload,value\na,1\n\"b,2\n", "line 3, column 1: a quote is never closed"},
      {"workload,value\na,1\n,2\n", "line 3, column 1 (workload): it is empty"},
      {"workload,value,unit\na,1,ms\nb,2,\n", "line 3: the time has no unit"},
      {"workload,value,metric,unit\na,1,cpu,MB\n", "line 2, column 4 (unit): 'cpu' needs"},
      {"workload,value,date\na,1,01/02/2024\n", "line 2, column 3 (date): '01/02/2024' could"},
      {"workload,value,Value\na,1,2\n", "column 2 is named 'value' too"},
      {"workload,time\na,1\n", "has no column 'value'"},
      {"workload,value\n", "no row below"},
      {"workload,value\ncaf\xe9,1\n", "in: line 2 is not UTF-8 text"},
      {std::string("w\0o\0", 4), "give its --encoding, such as utf-16"},
      {"workload,value\na,1\u202f234\n", "is not a finite number such as 1234.5"},
      {"workload,value\na,\"1,23,456\"\n", "is not a finite number such as 1234.5"},
      {"workload,value\na,1\n,1\n", "remove totals"},
      {"workload,value\na,1\n# b,1\n", "starts like a comment"},
      {"workload,value\na,1\u00a0ms\n", "<no-break space>ms"},
      {"workload,value\n\"5\" disk,1\n", "line 2, column 1: text follows a closing quote"},
      {" \n", "it is empty"},
      {"PK\x03\x04\xff", "save the file as UTF-8 CSV"},
  };
  for (const auto& [text, message] : faults)
    EXPECT_THAT(outcomeOf(text), HasSubstr(message));
}

TEST(Csv, TakesHintsAndOtherRowsAsEvidence) {
  EXPECT_EQ(outcomeOf("workload;value\n5\" é;1,234\nb;0,5\n"), "5\" é=1.234 b=0.5");
  EXPECT_EQ(outcomeOf("workload;value\na;1,234\n", {.decimal = DecimalMark::Point}), "a=1234");
  EXPECT_EQ(outcomeOf("workload,value\n\x80,5\n", {.encoding = "windows-1252", .unit = "ms"}),
            "€=0.005");
  EXPECT_EQ(
      dateText(readCsv("workload,value,date\na,1,01/02/2024\na,1,01/13/2024").batches[0].date),
      "2024-01-02T00:00:00Z");
}

TEST(Csv, GuardsFormulasReversibly) {
  for (const std::string text : {"=1+1", "+x", "-O2", "@a", "'=a", "''-b", " =c", "\td", "'e"}) {
    const std::string cell = csvCell(text);
    std::string read;
    readCsvRows(cell, ',', 1, [&](const CsvRow& row) { return read = row.cells.at(0), true; });
    EXPECT_TRUE(read.starts_with('\''));
    EXPECT_EQ(unguarded(read), text);
  }
}

TEST(Json, FollowsWhateverTheProgramPrinted) {
  const std::string report = R"({ "context": {}, "benchmarks": [{"name": "a", "cpu_time": 5e9}]})";
  for (const char* before : {"", "Seed: 1\r\n", "[INFO] starting\n", "Options:\n{n: 1}\n"})
    EXPECT_EQ(outcomeOf(before + report), "a=5") << before;
}

TEST(Limits, AreNamed) {
  EXPECT_THAT(outcomeOf("{\"results\":" + std::string(100'000, '[')), HasSubstr("nested more"));
  EXPECT_THAT(outcomeOf(std::string(limits::lines + 1, '\n')), HasSubstr("4000000 lines"));
  EXPECT_THAT(outcomeOf("workload,value\na,1" + std::string(limits::columns, ',')),
              HasSubstr("16384 columns"));
  EXPECT_THAT(outcomeOf("workload,value\n" + std::string(limits::nameBytes + 1, 'a') + ",1"),
              HasSubstr("longer than 2000 bytes"));
  std::string text = "workload,value,commit\n";
  for (std::size_t commit = 0; commit <= limits::batches; ++commit)
    text += fmt::format("a,1,{}\n", commit);
  EXPECT_THAT(outcomeOf(text), HasSubstr("10000 commits or dates"));
}

TEST(Dates, HaveManySpellings) {
  for (const char* text : {"2024-12-25",
                           "2024/12/25",
                           "20241225",
                           "25.12.2024",
                           "12/25/2024",
                           "25-Dec-24",
                           "December 25, 2024",
                           "45651",
                           "1735084800",
                           "1735084800000",
                           "2024-12-24T17:00:00-07:00",
                           "12/25/2024 12:00 AM",
                           "Wed Dec 25 01:00:00 2024 +0100",
                           "Wed, 25 Dec 2024 00:00:00 GMT",
                           "Wed Dec 25 00:00:00 UTC 2024",
                           "Wed Dec 25 12:00:00 AM UTC 2024",
                           "Wed 25 Dec 2024 12:00:00 AM UTC",
                           "12/25/2024, 12:00:00 AM",
                           "2024-12-25 00:00:00,000",
                           "2024-12-25 01:00:00 +0100 UTC"})
    EXPECT_EQ(readDate(text), 1735084800) << text;
  for (const char* text : {"2024-02-30", "2024-12", "yesterday", "3", "2024-12-25 25:00",
                           "2024-12-25 10:00 CST", "01/02/2024", "24/01/02"})
    EXPECT_THROW(readDate(text), InputError) << text;
}

TEST(Dates, AStampIsNoCountOfMilliseconds) {
  for (const char* text : {"202412250930", "20241225093000", "20241225T093000Z",
                           "20241225T103000+0100", "2024-12-25 9:30"})
    EXPECT_EQ(dateText(readDate(text)), "2024-12-25T09:30:00Z") << text;
  for (const char* text : {"9912250930", "20241225T2500", "20241225T093", "20241225 0930 1030"})
    EXPECT_THROW(readDate(text), InputError) << text;
}

TEST(Dates, AZoneFollowsATime) {
  for (const char* text :
       {"2024-10-24T19:00:00-05:00", "2024-10-25 05:30 +0530", "2024-10-25 1:00+1",
        "Thu Oct 24 20:30:00 2024 -0330", "25-OCT-24", "2024-10-25 UTC"})
    EXPECT_EQ(dateText(readDate(text)), "2024-10-25T00:00:00Z") << text;
  for (const char* text :
       {"2024-10-25 09:30 -", "2024-10-25 09:30 -x +01", "2024-10-25 09:30 +530"})
    EXPECT_THROW(readDate(text), InputError) << text;
}

TEST(Dates, OutOfRangeAreRefused) {
  EXPECT_EQ(dateText(readDate("2024-12-25T09:30:00.250000001Z")), "2024-12-25T09:30:00.250Z");
  for (const char* text : {"2024-12-25 09:30:333333333333", "202412250930333333333333",
                           "1900-01-01T00:00+01:00", "2200-12-31T23:59:59.9999Z"})
    EXPECT_THROW(readDate(text), InputError) << text;
}

TEST(Numbers, AreWholeOnlyIfTheyAre) {
  EXPECT_EQ(readWholeNumber("4,000"), 4000);
  EXPECT_EQ(readWholeNumber("4000.0"), 4000);
  for (const char* text : {"4.5", "-1", "4k", "large"})
    EXPECT_THROW(readWholeNumber(text), InputError) << text;
}

TEST(Units, AreNormalised) {
  const auto describe = [](const char* phase, const char* metric, const char* unit) {
    const Measure measure = measureOf(phase, metric, unit);
    return fmt::format("{} {} {} {}{}", measure.series.phase, measure.series.metric->name,
                       measure.convert(2), measure.series.unit,
                       measure.series.higherIsBetter ? " up" : "");
  };
  EXPECT_EQ(describe("", "", "ns"), "total wall 2e-09 s");
  EXPECT_EQ(describe("cse", "CPU time", "min"), "cse cpu 120 s");
  EXPECT_EQ(describe("", "max_rss", "KiB"), "total memory 2048 B");
  EXPECT_EQ(describe("link", "size", "kB"), "link.size counter 2000 B");
  EXPECT_EQ(describe("", "read", "MB/s"), "read counter 2000000 bytes/s up");
  EXPECT_EQ(describe("", "", "ms/op"), "value counter 0.002 s/op");
}

} // namespace
} // namespace irfarm::exchange
