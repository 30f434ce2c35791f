#pragma once

#include "harness/lab/probe/ladder.h"

namespace irfarm::probe {

/// The causes of what `top` costs beyond `reference`, which is BASE or the idle command at its
/// size, or a smaller size, scaled up linearly. With `isIdleSlow`, what the idle command spends
/// time in too is left out. If that was all, the pass is not to blame, and there is nothing.
std::optional<std::vector<judge::Cause>>
blame(Tool& tool, const Target& top, const Target& reference, double limitSeconds, bool isIdleSlow);

} // namespace irfarm::probe
