#pragma once

#include "harness/commands/commands.h"
#include "harness/lab/farm/farm.h"

namespace irfarm::commands {

/// With this installation as the default `{prefix}`, and with a workload for each finding of a hunt
/// that the selection names.
suite::Suite loadSuite(const JobOptions& options);

/// As above, and checks the options against it. Subjects' programs are left unchecked, since a
/// build or a cluster's modules may bring them.
suite::Suite checkSuite(const JobOptions& options);

/// Throws InputError if `output` is the suite, or a file that it names: an input, a program or a
/// script. A suite that cannot be read names none.
void requireNotInSuite(const std::string& output, const fs::path& suitePath);

/// Ranges that meet share a commit, which is returned once.
std::vector<git::Revision> resolveAll(const git::Repository& repository,
                                      const std::vector<std::string>& specs);

/// Starts mpirun if -n asks for it, or else takes this process's part in the job. Rank 0 calls
/// `lead`.
int runJob(const JobOptions& options, const std::function<int(farm::Farm&)>& lead);

} // namespace irfarm::commands
