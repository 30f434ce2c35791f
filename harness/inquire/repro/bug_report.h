#pragma once

#include "harness/judge/comparison.h"

namespace irfarm::repro {

/// In Markdown. `comparison` has only the case of `row`, or its workload. `required` is as in
/// Reproducer. `shrunk` says what became of the input, if it was shrunk.
std::string bugReport(const judge::Comparison& comparison, const judge::Row& row,
                      const std::string& machine, const std::string& versions,
                      const std::map<std::string, std::string>& required,
                      const std::string& shrunk);

} // namespace irfarm::repro
