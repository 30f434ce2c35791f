#pragma once

// A rank says Hello when it starts. It answers a Recipe with another Hello, a Task with a
// TaskResult, an Order with a Built, and Stop with Bye.

#include "harness/build/builder.h"
#include "harness/measure/node.h"
#include "harness/measure/task.h"
#include "harness/plan/plan.h"

#include <variant>

namespace irfarm::farm {

struct Hello {
  measure::Allowance allowance;
  std::uint64_t fingerprint = 0; ///< Of the suite that the rank read, or of the plan that it made.
  std::string error;             ///< Why it has neither.
  std::string process;           ///< For a Neighbour.
};
struct Built {
  build::Outcome outcome;
  std::string fault; ///< Why the rank could not try. No commit is to blame for it.
};
struct Stop {};
struct Bye {};

using Message = std::variant<Hello, plan::Recipe, measure::Task, measure::TaskResult, build::Order,
                             Built, Stop, Bye>;

std::string pack(const Message& message);
Message unpack(const std::string& bytes);

} // namespace irfarm::farm
