#pragma once

#include "harness/report/terminal.h"

#include <filesystem>
#include <string>

namespace irfarm::commands {

/// To `file`, or to standard output if that is empty or "-".
void emit(const std::string& text, const std::string& file = "");

/// For text that `emit` will write to `file`. It has colour on a terminal.
report::Style styleFor(const std::string& file = "", bool showAll = false,
                       std::string_view format = "text");

/// One message, of any number of lines, on standard error.
void warn(const std::string& text);

// These throw InputError if writing to `output` would destroy what the command reads.
void requireNotInput(const std::string& output, const std::filesystem::path& input);
void requireNotStored(const std::string& output, const std::filesystem::path& store);

} // namespace irfarm::commands
