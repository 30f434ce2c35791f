#pragma once

// Every constant that a verdict depends on, with its reason. docs/method.md explains the procedure.

#include <cstddef>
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

/// The level at which an inconclusive series has probably regressed, shared among such series.
inline constexpr double unsureRate = 0.05;

/// A change must exclude this share of the threshold, not just zero: copies of one binary differ by
/// a bias that more samples do not remove.
inline constexpr double biasMargin = 0.5;

/// An interleaved pair is about five times as noisy as a duet.
inline constexpr std::uint32_t maxDuetPairs = 60;
inline constexpr std::uint32_t maxInterleavedPairs = 300;

/// A case's usual noise comes from so many of its latest runs at most. It counts for no more
/// degrees of freedom than this, since noise itself changes from run to run.
inline constexpr std::size_t usualNoiseRuns = 5;
inline constexpr double mostUsualFreedom = 16;
/// It holds for a run whose own noise, and whose machine's drift, are at most so many times that.
inline constexpr double usualNoiseTolerance = 2;
/// Fewer duets cannot show that they are noisier than usual.
inline constexpr std::uint32_t fewestDuetsForUsualNoise = 3;

/// For the pairs that only check a duet, or only add wall time on several cores.
inline constexpr std::uint32_t maxExtraPairs = 60;

/// The solo pairs that every duet is checked against, one in each order.
inline constexpr std::uint32_t leastCheckPairs = 2;

/// A duet stands while solo pairs lie within the larger of these from it: so many points, or that
/// share of the change.
inline constexpr double duetTolerance = 0.015;
inline constexpr double duetToleranceShare = 0.25;

/// Solo pairs must also rule out that the duet is wrong by this much.
inline constexpr double largestHiddenChange = 0.05;

/// An execution is a spike when it takes so many times as long as its partner, and this much
/// longer.
inline constexpr double duetSpikeFactor = 1.3;
inline constexpr double soloSpikeFactor = 2;
inline constexpr double smallestSpikeSeconds = 0.01;

/// A subject has a use for several cores when its threads overlap for this share of its time, and
/// for this long. Less comes from starting processes.
inline constexpr double parallelShare = 0.05;
inline constexpr double parallelSeconds = 5e-3;

/// What it then gets. More would idle much of a node while each case is tried for threads.
inline constexpr std::uint32_t severalCores = 4;

/// A benchmark waits when its wall time passes its CPU time by this share.
inline constexpr double waitingShare = 0.1;

/// Past this change a duet distorts, because the longer side ends alone in the cache.
inline constexpr double confirmAbove = 0.10;

/// Below this, the two sides of a duet share too few time slices to meet the same noise.
inline constexpr double shortDuetSeconds = 0.05;

/// MLIR's timer prints tenths of a millisecond, which is the default threshold of this much.
inline constexpr double timerResolutionSeconds = 1e-4;
inline constexpr double shortestPhaseSeconds = 5e-3;
/// A coarser timer, such as GCC's, must count this far before a phase is judged.
inline constexpr double fewestTicks = 10;

/// Peak RSS moves by a few hundred KiB with address randomisation and the kernel's batched counts.
inline constexpr double smallestMemoryChangeBytes = 1 << 20;

/// Linux adds to a process's three counts of resident pages in batches, kept for each core that it
/// runs on. A batch has twice as many pages as the machine has threads.
inline constexpr double uncountedBytesPerThread = 3 * 2 * 4096;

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

/// Between closer sizes, a few percent of noise would move an exponent by more than that.
inline constexpr double leastRungRatio = 1.4;

/// An exponent means little until the work is this many times the start-up subtracted from it.
inline constexpr double startupsNeeded = 3;

/// Relative error of a start-up, which is measured at another moment than the sizes.
inline constexpr double startupError = 0.1;

/// Peak memory moves by a few percent with the allocator's luck, and matters less than time.
inline constexpr double memoryThreshold = 0.05;

/// From this many files, a workload is a project: their spread says enough about each one's noise.
inline constexpr std::size_t fewestProjectFiles = 10;
/// Each file of a project gets one solo pair and this many duets. More go where they settle the
/// sum.
inline constexpr std::uint32_t projectDuets = 1;
/// One file in so many is tried on several cores. Threads come with the command, not the file.
inline constexpr std::uint32_t filesPerCoreTrial = 10;
/// A file gets more pairs while it is this many standard deviations from the others.
inline constexpr double suspectDeviations = 2;
/// A sum's threshold, as a share of its cases'. A small change in every file costs users as much as
/// a large one in a few.
inline constexpr double sumThresholdShare = 0.5;

/// A function is a cause once its share of the samples has grown by so many standard errors, which
/// allows for some hundreds of functions. Profiling ends when the first has reached the second.
inline constexpr double causeDeviations = 4;
inline constexpr double settledCauseDeviations = 7;
/// The least part of a change that a cause explains.
inline constexpr double leastCauseShare = 0.15;
/// A function whose own code has this part of its gain runs the loop, and its callees only follow.
inline constexpr double loopShare = 0.03;
/// The CPU time that profiling one case may take, unless one pair takes longer.
inline constexpr double profileSeconds = 24;

/// Standard deviation of the bias between two builds, which every link of a history carries.
inline constexpr double linkBias = 0.005;

/// Two runs agree on a large log ratio only to about this share of it, so that link takes up their
/// disagreement, and its quiet neighbours do not.
inline constexpr double linkDisagreement = 0.05;

/// The level of a change point that no direct pair shows. A history holds very many steps.
inline constexpr double changePointLevel = 1e-4;

/// A segment of unpaired levels must explain this many times log(n) of squared standard errors.
inline constexpr double segmentPenalty = 3;

/// A series wanders if values this far apart differ by so many times what neighbours do. Its noise
/// is then looked for up to a lag of its length over `wanderingShare`.
inline constexpr std::size_t wanderingLag = 3;
inline constexpr double wanderingRatio = 1.4;
inline constexpr std::size_t wanderingShare = 8;

} // namespace irfarm::stats::tuning
