#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace irfarm::nightly {

struct Tally {
  std::size_t planted = 0;  ///< Slowdowns.
  std::size_t reported = 0; ///< Of those, with their commit.
  std::size_t named = 0;    ///< Of those, as the one culprit of a blame.
  std::size_t excused = 0;  ///< In a gap that was acknowledged.
  std::size_t owed = 0;     ///< Still, at the end.
  std::vector<std::string>
      faults; ///< Each regression that was lost, and each innocent commit blamed.
};

/// Plays a project through the real nightly logic, with planted regressions, reverts, merges,
/// rebases, renames, flakes, changes of toolchain, kills and acknowledgements.
Tally playNights(std::uint64_t seed, std::size_t nights);

} // namespace irfarm::nightly
