#pragma once

// A command as it is typed at a prompt.

#include "harness/define/suite/suite.h"

namespace irfarm::ab {

/// Whether it is more than a program with arguments: a pipe, a variable, a built-in. Throws
/// InputError if it is empty or starts nothing.
bool needsShell(const std::string& line);

/// Runs the line in bash, and fails if any command in it does.
suite::Command inShell(const std::string& line);

} // namespace irfarm::ab
