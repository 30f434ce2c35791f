#pragma once

// The files that a plan's commands start and read.

#include "harness/plan/plan.h"

namespace irfarm::plan {

/// Hashes the programs that subjects start into `plan.run`. They and the input files also go into
/// its fingerprint, so that an old run is never resumed with a rebuilt subject or an edited input.
/// Throws InputError for a program that cannot be found.
void recordBinaries(Plan& plan);

/// When a file that its inputs come from was last written, in seconds since 1970, or 0.
double inputsWritten(const Plan& plan);

/// A program that a subject's prefix should hold and does not, as "{prefix}/bin/opt".
std::optional<std::string> findUninstalled(const Plan& plan);

} // namespace irfarm::plan
