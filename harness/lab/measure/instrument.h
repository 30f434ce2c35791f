#pragma once

#include "harness/lab/measure/workspace.h"

namespace irfarm::measure {

/// A program that runs the subject and counts a metric, in place of a hardware counter. Nothing is
/// timed under one.
struct Instrument {
  std::string name;
  std::string program; ///< Every rank must have it on its PATH.
  model::Metric metric;
  double slowdown = 1; ///< Time limits are longer by this factor.
  launcher::Extras extras;
  // `folder` is private to the sample.
  suite::Command (*options)(
      const fs::path& folder);                ///< Between the program and the subject's command.
  double (*count)(const fs::path& folder);    ///< Over all processes, or 0.
  std::string (*log)(const fs::path& folder); ///< What it said of a failure.
};

/// One for each file in instruments/, which defines `Instrument instrument()` in a namespace of its
/// own name.
const std::vector<Instrument>& instruments();
/// Null for a workload that runs directly.
const Instrument* instrumentOf(const model::Workload& workload);

} // namespace irfarm::measure
