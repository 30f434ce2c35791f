#pragma once

#include "harness/record/record.h"
#include "harness/suite/suite.h"

namespace irfarm::plan {

struct Selection {
  std::vector<std::string> subjects; ///< In this order; empty for all.
  std::string only;                  ///< A glob for WORKLOAD or WORKLOAD/CASE; empty for all.
  std::vector<std::string> named;    ///< Those two forms exactly, within `only`; empty for all.
};

/// A revision, as its build left it.
struct Install {
  record::Subject subject;
  std::string prefix;
};

/// The one question that a probe asks: whether this series moved by more than `threshold`.
struct Focus {
  std::string phase;
  std::string metric;
  double threshold = 0;
};

/// What turns a suite into the plan of one run.
struct Recipe {
  Selection selection;
  std::vector<Install> installs; ///< Each is crossed with the suite's subjects. May be empty.
  record::Purpose purpose = record::Purpose::Run;
  Focus focus; ///< For a probe.
  std::string repository;
  std::uint32_t maxSamples = 0; ///< In place of every workload's own, unless it is 0.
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
Plan makePlan(suite::Suite suite, const Recipe& recipe);

bool mayUseGpus(const Plan& plan);

/// A guess at one sample's resident memory, for use until one has been measured.
double expectedMemoryBytes(const Plan& plan, std::uint32_t caseIndex);

} // namespace irfarm::plan
