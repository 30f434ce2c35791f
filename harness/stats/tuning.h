#pragma once

// Every constant that a verdict depends on, with its reason. docs/method.md explains the procedure.

#include <cstdint>

namespace irfarm::stats::tuning {

/// Cut from each end before averaging. Interference makes outliers on both sides of a ratio.
inline constexpr double trim = 0.2;

/// The chance of any false alarm in a comparison, shared among its series and looks.
inline constexpr double falseAlarmRate = 0.01;

/// The level of the intervals that reports show, and that `unchanged` rests on.
inline constexpr double ordinaryLevel = 0.05;

/// A probe may be wrong this often, since a bisection confirms its answer at the strict level.
inline constexpr double probeLevel = 0.01;

/// A change must exclude this share of the threshold, not just zero: copies of one binary differ by
/// a bias that more samples do not remove.
inline constexpr double biasMargin = 0.5;

/// An interleaved pair is about five times as noisy as a duet.
inline constexpr std::uint32_t maxDuetPairs = 60;
inline constexpr std::uint32_t maxInterleavedPairs = 300;

/// Past this change a duet distorts, because the longer side ends alone in the cache.
inline constexpr double confirmAbove = 0.10;

/// Below this, the two sides of a duet share too few time slices to meet the same noise.
inline constexpr double shortDuetSeconds = 0.05;

/// MLIR's timer prints tenths of a millisecond, which is the default threshold of this much.
inline constexpr double timerResolutionSeconds = 1e-4;
inline constexpr double shortestPhaseSeconds = 5e-3;

/// Peak RSS moves by a few hundred KiB with address randomisation and the kernel's batched counts.
inline constexpr double smallestMemoryChangeBytes = 1 << 20;

/// Wake-up latency alone moves blocked time by less than this.
inline constexpr double smallestWaitSeconds = 2e-3;

/// Standard deviation of a log level between runs that were not paired. Blocks of ten samples in
/// the recorded noise (judge/recorded_noise.json) differ by up to this much in CPU time.
inline constexpr double timeDrift = 0.12;
inline constexpr double countDrift = 0.005;

/// Both top steps of a ladder must rise by this much; one step alone may be a cache level.
inline constexpr double exponentRise = 0.2;
inline constexpr double exponentLevel = 0.01;
inline constexpr double superlinearExponent = 1.5;

/// An exponent means little until the work is this many times the start-up subtracted from it.
inline constexpr double startupsNeeded = 3;

/// Relative error of a start-up, which is measured at another moment than the sizes.
inline constexpr double startupError = 0.1;

/// Standard deviation of the bias between two builds, which every link of a history carries.
inline constexpr double linkBias = 0.005;

/// Two runs agree on a large log ratio only to about this share of it, so that link takes up their
/// disagreement, and its quiet neighbours do not.
inline constexpr double linkDisagreement = 0.05;

/// The level of a change point that no direct pair shows. A history holds very many steps.
inline constexpr double changePointLevel = 1e-4;

/// A segment of unpaired levels must explain this many times log(n) of squared standard errors.
inline constexpr double segmentPenalty = 3;

} // namespace irfarm::stats::tuning
