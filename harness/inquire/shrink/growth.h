#pragma once

#include "harness/inquire/shrink/search.h"

namespace irfarm::shrink {

/// What repeats in a result, and how the slowdown grows with it.
struct Growth {
  std::vector<std::string> unit; ///< One piece for each place in which it repeats.
  std::size_t count = 0;
  std::string noun = "units";     ///< A generator's own, in the plural.
  std::optional<double> exponent; ///< Of the excess, between `count` and `otherCount`.
  std::size_t otherCount = 0;
};

/// Of the last of `checkpoints`. Nothing if little of it repeats.
std::optional<Growth> measureGrowth(Measurer& measurer, Language language,
                                    std::span<const Checkpoint> checkpoints,
                                    const std::string& idle);

} // namespace irfarm::shrink
