#include "harness/inquire/history/simulated_store.h"
#include "harness/report/history_report.h"

#include <gmock/gmock.h>

namespace irfarm::history {
namespace {

using model::Purpose;

class Summaries : public testing::Test {
protected:
  /// Five nights, of which the third is slower.
  Summaries() {
    store.plan = judge::blankRun({}, 2, {100});
    store.noise = Random(1);
    store.cost = [](model::Sample& sample, const model::Subject& subject) {
      sample.totals[metrics::cpu] = subject.depth > 3 ? 1.5 : 1;
    };
    for (std::uint64_t depth = 2; depth <= 6; ++depth)
      store.addCommits(Purpose::Night, {depth - 1, depth});
    first = json();
  }

  std::string json() const { return report::historyJson(store.history()); }
  fs::path runFile(int night) const {
    return temp.path() / ("simulated-0000" + std::to_string(night) + ".h5");
  }
  std::vector<fs::path> cached() const {
    return {fs::directory_iterator(temp.path() / "summaries"), {}};
  }

  TempFolder temp;
  SimulatedStore store{temp.path()};
  std::string first;
};

TEST_F(Summaries, AreMadeOnce) {
  const fs::file_time_type marked = fs::last_write_time(runFile(1)) - std::chrono::hours(1);
  for (const fs::path& path : cached())
    fs::last_write_time(path, marked);
  EXPECT_EQ(json(), first);
  EXPECT_TRUE(store.history().alarms());
  for (const fs::path& path : cached())
    EXPECT_TRUE(fs::last_write_time(path) == marked) << path;
}

TEST_F(Summaries, AreMadeAgainWhenDamaged) {
  ASSERT_EQ(cached().size(), 10U);
  for (const fs::path& path : cached()) {
    std::string bytes = readFile(path);
    bytes[bytes.size() / 2] ^= 1;
    writeFile(path, bytes);
  }
  EXPECT_EQ(json(), first);
}

TEST_F(Summaries, AreNotNeededWhereTheyCannotBeWritten) {
  fs::remove_all(temp.path() / "summaries");
  writeFile(temp.path() / "summaries", "");
  EXPECT_EQ(json(), first);
}

TEST_F(Summaries, FollowTheirRunFiles) {
  fs::last_write_time(runFile(1), fs::last_write_time(runFile(3)));
  fs::rename(runFile(1), runFile(3));
  EXPECT_FALSE(store.history().alarms());
  EXPECT_EQ(cached().size(), 8U);
}

TEST_F(Summaries, OfOlderNightsAreNotReadForARecentHistory) {
  fs::remove_all(temp.path() / "summaries");
  const History recent = store.history({.suite = "simulated", .nights = 2});
  EXPECT_EQ(recent.lines.at(0).points.size(), 3U);
  EXPECT_THAT(recent.notes, testing::Contains(testing::HasSubstr("goes back 2 nights")));
  EXPECT_EQ(cached().size(), 5U + 2U);
}

} // namespace

} // namespace irfarm::history
