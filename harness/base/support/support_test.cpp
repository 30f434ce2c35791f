#include "harness/base/support/files.h"
#include "harness/base/support/hash.h"
#include "harness/base/support/json_input.h"
#include "harness/base/support/random.h"
#include "harness/base/support/text.h"

#include <gtest/gtest.h>

namespace irfarm {
namespace {

TEST(Json, ReadsNumbersAtTheEdgesOfTheirRange) {
  const auto read = [](const char* text) { return JsonDocument(text).root().number(); };
  for (const char* text : {"0e99", "0.0e-40", "1e-400"})
    EXPECT_EQ(read(text), 0) << text;
  for (const char* text : {"NaN", "-Infinity", "999e308"})
    EXPECT_EQ(read(text), std::nullopt) << text;
  EXPECT_EQ(read("-12"), -12);
  EXPECT_EQ(read("18446744073709551616"), 0x1p64);
  EXPECT_EQ(read("1.2345678901234567e-07"), 1.2345678901234567e-07);
}

TEST(Text, SuggestsTheNearestNameOrListsAll) {
  const std::vector<std::string> names{"threshold", "timeout"};
  EXPECT_EQ(suggest("treshold", names), "; did you mean 'threshold'?");
  EXPECT_EQ(suggest("zzz", names), "; choose from: threshold, timeout");
}

TEST(Text, QuotesWhatAShellWouldRead) {
  EXPECT_EQ(shellJoin(std::vector<std::string>{"cc", "-O2", "it's $HOME", ""}),
            R"(cc -O2 'it'\''s $HOME' '')");
}

TEST(Text, KeepsAccentsAndDefusesControls) {
  EXPECT_EQ(printable("é\x1b[2J\xff\xc2\x9b"), "é\\x1b[2J\uFFFD\\u009b");
  EXPECT_EQ(validUtf8("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(printable("a\xe2\x80\xa8\xef\xbf\xbf"), "a\\u2028\\uffff");
  EXPECT_EQ(displayWidth("µs"), 2U);
  EXPECT_EQ(displayWidth("検証e\u0301"), 5U);
}

TEST(Text, RoundsIntoTheRightUnit) {
  EXPECT_EQ(formatSeconds(0.99999), "1.00 s");
  EXPECT_EQ(formatSeconds(0.000412), "412 µs");
  EXPECT_EQ(formatSeconds(200), "3 min 20 s");
  EXPECT_EQ(formatBytes(1.5 * 1024 * 1024), "1.50 MiB");
}

TEST(Random, GivesSplitMix64sPublishedSequence) {
  EXPECT_EQ(Random(0).next(), 0xe220a8397b1dcdafU);
}

TEST(Files, HashOfAFileIsTheHashOfItsBytes) {
  const TempFolder folder;
  const std::string bytes(700'001, 'x');
  publishFile(folder.path() / "a", bytes);
  EXPECT_EQ(hashFile(folder.path() / "a"), hashBytes(bytes));
  EXPECT_NE(hashBytes(bytes + "x"), hashBytes(bytes));
  EXPECT_FALSE(fs::exists(folder.path() / "a.tmp"));
}

TEST(Files, FindsOnlyExecutablePrograms) {
  const TempFolder folder;
  writeFile(folder.path() / "tool", "");
  EXPECT_FALSE(findProgram("./tool", "", folder.path()));
  fs::permissions(folder.path() / "tool", fs::perms::owner_all);
  EXPECT_TRUE(findProgram("./tool", "", folder.path()));
  EXPECT_FALSE(findProgram("tool", "/nowhere", folder.path()));
  EXPECT_TRUE(findProgram("tool", "/nowhere:" + folder.path().string(), "/"));
}

} // namespace
} // namespace irfarm
