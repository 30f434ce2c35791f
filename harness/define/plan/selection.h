#pragma once

// Narrows a suite to what a spec asks for. These throw InputError if that is nothing.

#include "harness/define/plan/plan.h"

namespace irfarm::plan {

/// Leaves in `suite` those that can be measured, and returns them and then any that did not build.
std::vector<model::Subject> chooseSubjects(suite::Suite& suite, const ExperimentSpec& spec);
void chooseCases(suite::Suite& suite, const Selection& selection);

/// The names of the selected subjects that the suite lists, or one empty name if it lists none.
std::vector<std::string> variantsOf(const suite::Suite& suite, const Selection& selection);

} // namespace irfarm::plan
