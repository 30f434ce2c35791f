#include "harness/inquire/nightly/simulated_nights.h"

#include <gmock/gmock.h>

namespace irfarm::nightly {
namespace {

TEST(Nights, LoseNoRegressionAndBlameNoOtherCommit) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Tally tally = playNights(seed, 125);
    EXPECT_THAT(tally.faults, testing::IsEmpty());
    EXPECT_EQ(tally.reported + tally.excused + tally.owed, tally.planted);
    EXPECT_GT(tally.named, tally.planted / 2);
  }
}

} // namespace
} // namespace irfarm::nightly
