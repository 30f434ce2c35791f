#pragma once

// A rank says Hello, answers each Task with a TaskResult, and answers Stop with Bye.

#include "harness/measure/node.h"
#include "harness/measure/task.h"

#include <variant>

namespace irfarm::farm {

struct Hello {
  measure::Allowance allowance;
  std::uint64_t fingerprint = 0; ///< Of the plan that the rank made.
  std::string error;             ///< Why it made none.
};
struct Stop {};
struct Bye {};

using Message = std::variant<Hello, measure::Task, measure::TaskResult, Stop, Bye>;

std::string pack(const Message& message);
Message unpack(const std::string& bytes);

} // namespace irfarm::farm
