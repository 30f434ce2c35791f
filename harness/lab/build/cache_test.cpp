#include "harness/lab/build/cache.h"

#include <csignal>
#include <future>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irfarm::build {
namespace {

class Caching : public testing::Test {
protected:
  static void age(const fs::path& path, int hours) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(hours));
  }

  /// An entry of 1000 bytes, last used `hours` ago.
  std::string add(int hours) {
    std::string key = keyOf(std::to_string(hours));
    cache.begin(key);
    writeFile(cache.prefix(key) / "tool", std::string(1000, 'x'));
    cache.publish(key);
    age(cache.entry(key), hours);
    return key;
  }

  TempFolder temp;
  suite::Build settings{.cache = temp.path(), .cacheBytes = 3000};
  Cache cache{settings};
  Cache otherJob{settings};
  fs::path claims = temp.path() / "claims";
};

TEST_F(Caching, EvictsWhatWasUsedLeastRecentlyButNothingPinned) {
  const std::array keys{add(5), add(4), add(3), add(2), add(1)};
  const Claim held = otherJob.pin(keys[0]);
  age(cache.entry(keys[0]), 5);
  cache.pin(keys[1]);
  fs::create_directories(temp.path() / "builds/not-ours");
  cache.evict();
  std::string kept;
  for (const std::string& key : keys)
    kept += fs::exists(cache.entry(key)) ? 'y' : 'n';
  EXPECT_EQ(kept, "yynny");
  EXPECT_TRUE(fs::exists(temp.path() / "builds/not-ours"));
}

TEST_F(Caching, RemovesTheLeftoversOfAKilledBuildButNotOfALiveOne) {
  const std::string killed = keyOf("killed");
  const std::string live = keyOf("live");
  if (const pid_t child = ::fork(); child == 0) {
    const Claim claim = cache.claims().take(killed, ClaimPurpose::Write);
    cache.begin(killed);
    ::raise(SIGKILL);
  } else {
    ::waitpid(child, nullptr, 0);
  }
  ASSERT_TRUE(fs::exists(cache.prefix(killed)));
  EXPECT_FALSE(cache.marker(killed));
  {
    const Claim claim = otherJob.claims().take(live, ClaimPurpose::Write);
    otherJob.begin(live);
    cache.evict();
  }
  EXPECT_FALSE(fs::exists(cache.prefix(killed)));
  EXPECT_TRUE(fs::exists(cache.prefix(live)));
  EXPECT_EQ(std::distance(fs::directory_iterator(claims), {}), 1) << "only .gitignore";
}

TEST_F(Caching, RemovesAnIncrementalFolderThatIsLongUnused) {
  for (const int days : {1, 40}) {
    fs::create_directory(cache.incremental(keyOf(std::to_string(days))));
    age(cache.incremental(keyOf(std::to_string(days))), 24 * days);
  }
  cache.evict();
  EXPECT_TRUE(fs::exists(cache.incremental(keyOf("1"))));
  EXPECT_FALSE(fs::exists(cache.incremental(keyOf("40"))));
}

TEST_F(Caching, AClaimWithoutAFlockHoldsUntilItsOwnerFallsSilent) {
  writeFile(claims / "owner.elsewhere-1", "");
  writeFile(claims / "thing.write.elsewhere-1.1", "");
  EXPECT_FALSE(cache.claims().tryTake("thing", ClaimPurpose::Write));
  EXPECT_FALSE(cache.claims().tryTake("thing", ClaimPurpose::Evict));
  EXPECT_TRUE(cache.claims().tryTake("thing", ClaimPurpose::Use));
  age(claims / "owner.elsewhere-1", 1);
  EXPECT_TRUE(cache.claims().tryTake("thing", ClaimPurpose::Write));
}

TEST_F(Caching, RivalsNeverWriteAtOnce) {
  const fs::path counter = temp.path() / "counter";
  writeFile(counter, "0");
  std::array<std::future<void>, 4> rivals;
  for (std::future<void>& rival : rivals)
    rival = std::async(std::launch::async, [&] {
      Claims own(claims);
      for (int turn = 0; turn < 25; ++turn) {
        const Claim claim = own.take("thing", ClaimPurpose::Write);
        const int count = std::stoi(readFile(counter));
        std::this_thread::yield();
        writeFile(counter, std::to_string(count + 1));
      }
    });
  for (std::future<void>& rival : rivals)
    rival.get();
  EXPECT_EQ(readFile(counter), "100");
}

} // namespace
} // namespace irfarm::build
