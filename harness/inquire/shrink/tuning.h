#pragma once

// The constants of shrinking. docs/shrink.md has the method.

#include <cstddef>

namespace irfarm::shrink::tuning {

/// The ratio and the excess at which anyone can see a slowdown with `time`. Where the original has
/// less than twice as much, half of its own is asked for.
inline constexpr double plainRatio = 3;
inline constexpr double plainSeconds = 0.1;
/// An excess under this share of B's start-up could be noise in that start-up.
inline constexpr double startUpShare = 0.5;
inline constexpr double leastSeconds = 0.01;

/// Shortening stops this far above the bar. At the bar itself, noise would refuse half of what a
/// reducer offers next.
inline constexpr double headroom = 1.3;
/// The share of the bar that an accepted input must pass when it is measured again. It was chosen
/// for its good samples, so it then looks worse.
inline constexpr double recheckShare = 0.6;

/// Fewer equal shapes in a row are common by chance, as in a list of arguments.
inline constexpr std::size_t leastRepeats = 8;
inline constexpr std::size_t longestUnitTokens = 4096;
/// Lists of the same things differ in length by their irregular ends.
inline constexpr std::size_t countTolerance = 3;
/// A cut of under this part of a size changes the time by less than the noise.
inline constexpr std::size_t finestPart = 16;

/// A reducer is ended after this many candidates without progress, if nearly all that is left is
/// repeated structure, or else after this share of the budget.
inline constexpr std::size_t patienceCandidates = 20;
inline constexpr double patienceShare = 0.2;
/// mlir-reduce offers the unchanged input once for each region, of which there may be thousands.
inline constexpr std::size_t patienceDuplicates = 100;

/// Full verdicts that may be spent on finding a checkpoint that holds.
inline constexpr std::size_t mostVerdicts = 4;

} // namespace irfarm::shrink::tuning
