#pragma once

// The constants of a hunt's measurements. docs/hunt.md has the method.

#include <cstdint>

namespace irfarm::probe::tuning {

/// Screening starts with so much text, unless parsing that is far from the start-up, or from this.
inline constexpr double firstBytes = 256 << 10;
inline constexpr double leastParseSeconds = 0.02;
inline constexpr double mostBytes = 16 << 20;

/// A suspect's pass costs this share of the idle command, which is far above the noise in that.
inline constexpr double suspectLoad = 0.7;
/// A finding's pass costs at least both of these, so that anyone can see it with `time`.
inline constexpr double findingLoad = 1;
inline constexpr double findingSeconds = 0.1;
/// A longer execution is ended, and the size lowered.
inline constexpr double limitSeconds = 0.22;
inline constexpr double limitLoad = 3.5;

/// Outgrowing a cache alone gives a linear pass up to 1.3.
inline constexpr double linearExponent = 1.3;
/// Up to the screening size. Above this, a part that grows faster may just be setting in.
inline constexpr double plainExponent = 1.1;
inline constexpr double findingExponent = 1.55;
/// Of HEAD's net time over BASE's.
inline constexpr double slowerRatio = 1.6;
/// A simpler shape must keep this share of the time.
inline constexpr double keptShare = 0.35;

} // namespace irfarm::probe::tuning
