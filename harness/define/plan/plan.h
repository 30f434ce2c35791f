#pragma once

#include "harness/define/plan/experiment.h"

namespace irfarm::plan {

struct Selection {
  std::vector<std::string> subjects; ///< In this order; empty for all.
  std::vector<std::string> only;     ///< Globs for CaseKey::matches; empty for all.
  std::vector<std::string>
      named; ///< Workloads or cases by their exact names, within `only`; empty for all.
};

/// A revision, as its build left it.
struct Install {
  model::Subject subject;
  std::string prefix;
};

/// The one question that a probe asks: whether this series moved by more than `threshold`.
struct Focus {
  std::string phase;
  std::optional<model::Metric> metric;
  double threshold = 0;
};

/// Which cases are profiled, once all have their verdicts.
enum class Explain { Nothing, Findings, Everything };

/// What turns a suite into the plan of one run.
struct ExperimentSpec {
  Selection selection;
  std::vector<Install> installs; ///< Each is crossed with the suite's subjects. May be empty.
  model::Purpose purpose = model::Purpose::Run;
  Focus focus; ///< For a probe.
  std::string repository;
  std::uint32_t maxSamples = 0; ///< In place of every workload's own, unless it is 0.
  Explain explain = Explain::Nothing;
};

/// What the job's nodes have.
struct Hardware {
  bool hasCuda = false;
  std::string host;            ///< One that lacks it,
  std::string whyNoCuda;       ///< and why.
  std::uint32_t oldestGpu = 0; ///< Its compute capability, as 86. 0 if that is not known.
};

/// Without `hardware`, it is taken to be all that the suite asks for. Throws InputError if the
/// selection names nothing, or a workload needs a GPU that is not there.
Experiment makeExperiment(suite::Suite suite, const ExperimentSpec& spec,
                          const std::optional<Hardware>& hardware = {});

bool mayUseGpus(const Experiment& experiment);

/// A command that is told where to write, or reports phases, rarely writes elsewhere too.
bool seemsPrivate(const Experiment& experiment, model::Track track);
/// A guess at one sample's resident memory, for use until one has been measured.
double expectedMemoryBytes(const Experiment& experiment, std::uint32_t caseIndex);

} // namespace irfarm::plan
