#pragma once

// What ranks say to each other. A rank answers a Setup or an Experiment with a Hello, a Task with a
// TaskResult, an Assignment with a Report, an Order with a Built, and Stop with Bye.

#include "harness/base/support/secrets.h"
#include "harness/define/plan/plan.h"
#include "harness/lab/build/builder.h"
#include "harness/lab/measure/node.h"
#include "harness/lab/measure/task.h"
#include "harness/lab/probe/probe.h"

#include <variant>

namespace irfarm::farm {

/// What a rank needs of the suite, apart from experiments.
struct Setup {
  secrets::Variables variables; ///< Of its `env` tables, to be masked in logs.
  std::filesystem::path folder;
  std::optional<suite::Build> build;
  bool wantsGpus = false; ///< Finding them can take seconds.
};

struct Hello {
  measure::NodeShare nodeShare;
  std::string error;   ///< Why it cannot take part.
  std::string process; ///< For a LocalProcess.
};
struct Built {
  build::Outcome outcome;
  std::string fault; ///< Why the rank could not try. No commit is to blame for it.
};
struct Stop {};
struct Bye {};

using Message = std::variant<Hello, Setup, plan::Experiment, measure::Task, measure::TaskResult,
                             probe::Assignment, probe::Report, build::Order, Built, Stop, Bye>;

std::string pack(const Message& message);
Message unpack(const std::string& bytes);

} // namespace irfarm::farm
