#pragma once

// The files that a plan's commands start and read.

#include "harness/plan/plan.h"

namespace irfarm::plan {

/// Hashes the programs that subjects start into `plan.run`. They and the input files also go into
/// its fingerprint, so that an old run is never resumed with a rebuilt subject or an edited input.
/// Throws InputError for a program that cannot be found.
void recordBinaries(Plan& plan);

/// Whether the libraries, scripts and data that the run's samples used are still as they were.
bool hasSameFiles(const record::Run& run);

/// Whether `run` is known to have had the programs that `plan` starts, and the same files, and had
/// no failure. The subjects of `plan` have no builds; those of `run` are for the caller to match.
bool wouldMeasureTheSame(const record::Run& run, const Plan& plan);

/// When a file that its inputs come from was last written, in seconds since 1970, or 0.
double inputsWritten(const Plan& plan);

/// A program that a subject's prefix should hold and does not, as "{prefix}/bin/opt".
std::optional<std::string> findUninstalled(const Plan& plan);

} // namespace irfarm::plan
