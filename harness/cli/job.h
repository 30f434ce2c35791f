#pragma once

#include "harness/cli/commands.h"
#include "harness/farm/farm.h"

namespace irfarm::cli {

/// With this installation as the default `{prefix}`.
suite::Suite loadSuite(const JobOptions& options);

/// As above, and checks the options against it. Subjects' programs are left unchecked, since a
/// build or a cluster's modules may bring them.
suite::Suite checkSuite(const JobOptions& options);

/// Ranges that meet share a commit, which is returned once.
std::vector<git::Revision> resolveAll(const git::Repository& repository,
                                      const std::vector<std::string>& specs);

/// Starts mpirun if -n asks for it, or else takes this process's part in the job. Rank 0 calls
/// `lead`.
int runJob(const JobOptions& options, const std::function<int(farm::Farm&)>& lead);

} // namespace irfarm::cli
