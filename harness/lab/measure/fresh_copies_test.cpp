#include "harness/lab/measure/fresh_copies.h"

#include <gtest/gtest.h>
#include <map>

namespace irfarm::measure {
namespace {

std::string noise(std::size_t size) {
  Random random(size);
  std::string text(size, 0);
  for (char& each : text)
    each = static_cast<char>(random.next());
  return text;
}

TEST(FreshCopies, AreWholeAfterEachRenewal) {
  const TempFolder folder;
  const TempFolder scratch;
  const std::array programs{folder.path() / "base", folder.path() / "head"};
  const std::array contents{noise(5 * Piece::bytes), noise((3 * Piece::bytes) + 1)};
  for (const std::size_t side : {0U, 1U})
    writeFile(programs[side], contents[side]);

  FreshCopies copies(programs, scratch.path());
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    copies.renew(0, Random(seed));
    for (const std::size_t side : {0U, 1U}) {
      EXPECT_TRUE(readFile(copies.of(side)) == contents[side]);
      writeFile(copies.of(side), "stale");
    }
  }
}

// The model of the allocator is the worst one: the nth piece written always gets the nth page.
TEST(FreshCopies, GiveEachPageToEveryPieceOfEitherSideAlike) {
  constexpr std::uint64_t renewals = 6000;
  constexpr std::size_t pages = 6;
  std::map<std::tuple<std::size_t, std::size_t, std::uintmax_t>, double> times;
  for (std::uint64_t seed = 0; seed < renewals; ++seed) {
    std::size_t page = 0;
    for (const Piece& piece : shuffledPieces({3 * Piece::bytes, 3 * Piece::bytes}, Random(seed)))
      ++times[{page++, piece.side, piece.offset}];
  }
  ASSERT_EQ(times.size(), pages * pages);
  for (const auto& [placement, count] : times)
    EXPECT_NEAR(count / renewals, 1.0 / pages, 0.02);
}

} // namespace
} // namespace irfarm::measure
