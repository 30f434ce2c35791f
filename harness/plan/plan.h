#pragma once

#include "harness/record/record.h"
#include "harness/suite/suite.h"

namespace irfarm::plan {

struct Selection {
  std::vector<std::string> subjects; ///< In this order; empty for all.
  std::string only;                  ///< A glob for WORKLOAD or WORKLOAD/CASE; empty for all.
};

/// A suite cut into cases. Every rank makes the same one, so a task can name its work by index.
struct Plan {
  suite::Suite suite; ///< Only what was selected. Its indices are those of `run`.
  record::Run run;    ///< Without id, machines or samples.
  std::vector<std::optional<suite::InputFile>> files; ///< For each case.

  const suite::Workload& workloadOf(std::uint32_t caseIndex) const {
    return suite.workloads[run.cases[caseIndex].workload];
  }
};

/// Throws InputError if the selection names nothing.
Plan makePlan(suite::Suite suite, const Selection& selection);

/// Hashes the programs that subjects start into `plan.run`. They and the input files also go into
/// its fingerprint, so that an old run is never resumed with a rebuilt subject or an edited input.
/// Throws InputError for a program that cannot be found.
void recordBinaries(Plan& plan);

bool mayUseGpus(const Plan& plan);

/// A guess at one sample's resident memory, for use until one has been measured.
double expectedMemoryBytes(const Plan& plan, std::uint32_t caseIndex);

} // namespace irfarm::plan
