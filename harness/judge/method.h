#pragma once

// The one place that decides how a case's pairs are taken. A duet is the most precise way, but it
// assumes that each side uses one core and its own files, and is timed by the CPU's clock.

#include "harness/model/run.h"

namespace irfarm::judge {

/// What the choice depends on.
struct Circumstances {
  // From the suite or the command line.
  model::Pairing pairing = model::Pairing::Auto;
  bool judgesWall = false;
  bool hasWallTimers = false;
  std::uint32_t cores = 1;
  bool usesGpu = false;
  // From the job.
  bool isAlone = false;
  bool isSimulated = false;
  bool fitsTwice = true; ///< In a node's memory.
  // From the samples so far.
  bool sharesFiles = false;
  bool cannotBeWatched = false;
  bool failedInDuet = false;
  bool isParallel = false;
};

/// What is known of a step before it has any samples.
Circumstances circumstancesOf(const model::Workload& workload, model::Step step);

struct Method {
  model::Mode mode = model::Mode::Duet;
  std::string_view reason; ///< Why it is no duet, where the suite does not say so.
};

/// A duet that this allows is still checked against solo pairs; see duet_check.h.
Method chooseMethod(const Circumstances& circumstances);

struct Refusal {
  std::string_view key; ///< The setting that rules it out.
  std::string message;
};

/// Why a duet that was asked for cannot be had.
std::vector<Refusal> refuseDuet(const Circumstances& circumstances);

/// Whether a sample that was offered several cores had a use for them.
bool usedSeveralCores(const model::Workload& workload, double wallSeconds, double overlapSeconds);

} // namespace irfarm::judge
