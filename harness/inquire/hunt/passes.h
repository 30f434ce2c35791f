#pragma once

#include "harness/define/plan/experiment.h"

namespace irfarm::hunt {

/// Those in what `opt --print-passes` or `mlir-opt --help` printed, but for the ones that only
/// print, show, test or crash on purpose, some of which write files or open windows.
std::vector<std::string> passesIn(std::string_view listing, std::string_view language);

/// Asks HEAD, after checking that each subject runs the idle command. Throws InputError.
std::vector<std::string> findPasses(const plan::Experiment& experiment,
                                    const suite::Hunt& settings);

} // namespace irfarm::hunt
