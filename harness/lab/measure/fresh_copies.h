#pragma once

#include "harness/base/support/files.h"
#include "harness/base/support/random.h"

#include <array>
#include <vector>

namespace irfarm::measure {

/// The part of one side's program that is copied at a time.
struct Piece {
  static constexpr std::uintmax_t bytes = 64 << 10;

  std::size_t side = 0;
  std::uintmax_t offset = 0;
};

/// All the pieces of two programs of these sizes, in random order. Linux hands out the pages that
/// were freed last, so a program that is copied from start to end gets the same few placements
/// again and again. In this order, any free page is as likely to go to any piece of either side.
std::vector<Piece> shuffledPieces(const std::array<std::uintmax_t, 2>& sizes, Random random);

/// Where a program's pages lie in memory decides which of them collide in the caches, so two
/// copies of one file differ in speed for as long as they stay cached. Taking new copies between
/// pairs turns that bias into noise, which more pairs remove.
///
/// Each copy lies in a tree of links that mirrors the folders above its original, so that it finds
/// its libraries and data by the same relative paths.
class FreshCopies {
public:
  /// Whether the bias could matter at that threshold, and these are two files of machine code.
  static bool areWanted(double threshold, const std::array<fs::path, 2>& programs);

  /// Throws std::system_error where a folder cannot be mirrored.
  FreshCopies(const std::array<fs::path, 2>& programs, const fs::path& scratch);

  /// Copies both again, unless that would cost too much beside the `cpuSeconds` that were sampled
  /// since the last call. Throws std::system_error.
  void renew(double cpuSeconds, Random random);

  const fs::path& of(std::size_t side) const { return copies[side]; }

private:
  TempFolder folder;
  std::array<fs::path, 2> originals;
  std::array<fs::path, 2> copies;
  std::array<std::uintmax_t, 2> sizes{};
  double owedBytes = 0;
};

} // namespace irfarm::measure
