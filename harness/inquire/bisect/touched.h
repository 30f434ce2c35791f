#pragma once

#include "harness/inquire/bisect/result.h"
#include "harness/lab/git/repository.h"

namespace irfarm::bisect {

/// The changed lines of `diff` that lie in those functions. It has every line of each file. A
/// function is found by indentation, which needs neither debug information nor a parser.
std::vector<TouchedLines> touchedIn(std::string_view diff,
                                    const std::vector<std::string>& functions);

/// For each blame whose row has causes. Those within a cause itself come first.
void addTouchedLines(Bisection& bisection, const git::Repository& repository);

} // namespace irfarm::bisect
