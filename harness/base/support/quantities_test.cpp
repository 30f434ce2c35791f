#include "harness/base/support/error.h"
#include "harness/base/support/quantities.h"

#include <gmock/gmock.h>

namespace irfarm {
namespace {

using testing::HasSubstr;

TEST(Quantities, Durations) {
  for (const char* text : {"5400", "5400s", "90m", "90 min", "1h30m", " 1 h 30 m ", "1.5 Hours"})
    EXPECT_DOUBLE_EQ(parseDuration(text), 5400) << text;
  EXPECT_DOUBLE_EQ(parseDuration("250ms"), 0.25);
  EXPECT_DOUBLE_EQ(parseDuration("1d"), 86400);
  for (const char* text :
       {"", "s", "-1s", "1h 30", "1:30", "1 000 s", "5m 5m", "inf", "1e300s", "2x"})
    EXPECT_THROW(parseDuration(text), InputError) << text;
}

TEST(Quantities, Bytes) {
  for (const char* text : {"8GiB", "8 gib", "8G", "8Gi", "8192 MiB"})
    EXPECT_EQ(parseBytes(text), 8ULL << 30) << text;
  EXPECT_EQ(parseBytes("8 GB"), 8'000'000'000);
  EXPECT_EQ(parseBytes("1.5kB"), 1500);
  EXPECT_EQ(parseBytes("12 B"), 12);
  EXPECT_THAT([] { parseBytes("8"); }, testing::ThrowsMessage<InputError>(HasSubstr("no unit")));
  for (const char* text : {"", "GB", "-1GB", "1e30GB", "8 gigs", "1GB 1MB", "1,5GB"})
    EXPECT_THROW(parseBytes(text), InputError) << text;
}

TEST(Quantities, Percentages) {
  for (const char* text : {"2%", "2 %", "2.0%", "2 percent"})
    EXPECT_DOUBLE_EQ(parsePercent(text), 0.02) << text;
  EXPECT_THAT([] { parsePercent("0.02"); },
              testing::ThrowsMessage<InputError>(HasSubstr(R"("0.02%" or "2%")")));
  EXPECT_THAT([] { parsePercent("2,5%"); },
              testing::ThrowsMessage<InputError>(HasSubstr("decimal point")));
  for (const char* text : {"", "%", "-2%", "2%%", "nan%", "1e999%"})
    EXPECT_THROW(parsePercent(text), InputError) << text;
}

} // namespace
} // namespace irfarm
