#pragma once

// Narrows a suite to what a recipe asks for. These throw InputError if that is nothing.

#include "harness/plan/plan.h"

namespace irfarm::plan {

/// As a selection names it: "cse/4000", or "corpus/a.mlir".
std::string caseName(const std::string& workload, std::uint64_t size, const std::string& file);

/// Leaves in `suite` those that can be measured, and returns them and then any that did not build.
std::vector<record::Subject> chooseSubjects(suite::Suite& suite, const Recipe& recipe);
void chooseCases(suite::Suite& suite, const Selection& selection);

/// The names of the selected subjects that the suite lists, or one empty name if it lists none.
std::vector<std::string> variantsOf(const suite::Suite& suite, const Selection& selection);

} // namespace irfarm::plan
