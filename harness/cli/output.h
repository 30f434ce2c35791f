#pragma once

#include <string>

namespace irfarm::cli {

/// To `file`, or to standard output if that is empty or "-". On a terminal, verdicts get colour.
void emit(const std::string& text, const std::string& file = "");

/// One message, of any number of lines, on standard error.
void warn(const std::string& text);

} // namespace irfarm::cli
