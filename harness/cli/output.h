#pragma once

#include <filesystem>
#include <string>

namespace irfarm::cli {

/// To `file`, or to standard output if that is empty or "-". On a terminal, verdicts get colour.
void emit(const std::string& text, const std::string& file = "");

/// One message, of any number of lines, on standard error.
void warn(const std::string& text);

// These throw InputError if writing to `output` would destroy what the command reads.
void requireNotInput(const std::string& output, const std::filesystem::path& input);
void requireNotStored(const std::string& output, const std::filesystem::path& store);

} // namespace irfarm::cli
