#pragma once

// A pair that fails is taken again. This judges whether HEAD fails more often than BASE.

#include <array>
#include <cstdint>

namespace irfarm::judge {

/// Of one track, by side.
struct Attempts {
  std::array<std::uint32_t, 2> made{};
  std::array<std::uint32_t, 2> failed{};
};

enum class Flakiness {
  Alike,    ///< Or HEAD's excess is too rare for `mostPairs` to settle.
  Possible, ///< More pairs could show that HEAD is worse.
  Likely,
  Sure,
};

/// `Sure` takes `level`. `mostPairs` is where sampling ends.
Flakiness judgeFlakes(const Attempts& attempts, double level, std::uint32_t mostPairs);

} // namespace irfarm::judge
