#pragma once

// The files that a plan's commands start and read.

#include "harness/define/plan/plan.h"

namespace irfarm::plan {

/// Hashes the programs that subjects start into `experiment.run`. They and the input files also go
/// into its fingerprint, so that an old run is never resumed with a rebuilt subject or an edited
/// input. Throws InputError for a program that cannot be found.
void recordBinaries(Experiment& experiment);

/// Whether the libraries, scripts and data that the run's samples used are still as they were.
bool hasSameFiles(const model::Run& run);

/// Whether `run` is known to have had the programs that `plan` starts, and the same files, and had
/// no failure. The subjects of `plan` have no builds; those of `run` are for the caller to match.
bool wouldMeasureTheSame(const model::Run& run, const Experiment& experiment);

/// When a file that its inputs come from was last written, in seconds since 1970, or 0.
double inputsWritten(const Experiment& experiment);

/// A program that a subject's prefix should hold and does not, as "{prefix}/bin/opt".
std::optional<std::string> findUninstalled(const Experiment& experiment);

} // namespace irfarm::plan
