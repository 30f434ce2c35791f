#pragma once

#include "harness/base/support/files.h"

#include <array>

namespace irfarm::measure {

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
  void renew(double cpuSeconds);

  const fs::path& of(std::size_t side) const { return copies[side]; }

private:
  TempFolder folder;
  std::array<fs::path, 2> originals;
  std::array<fs::path, 2> copies;
  double bytes = 0;
  double affordableBytes = 0;
  std::size_t renewals = 0;
};

} // namespace irfarm::measure
