#pragma once

#include "harness/base/support/process.h"

namespace irfarm::git {

inline constexpr double fetchSeconds = 3600;

/// The inherited environment without what ties git to one repository, as it does inside a hook,
/// and with password prompts off.
Environment neutralEnvironment();

/// `git ARGUMENTS` in `folder`, with the user's hooks off.
Process command(const fs::path& folder, const std::vector<std::string>& arguments);

/// Lets that command read the objects in `folder` too.
void borrowObjects(Process& git, const fs::path& folder);

/// Its standard output, less the last line end. Throws InputError with git's own reason.
std::string outputOf(const Process& git);
inline std::string ask(const fs::path& folder, const std::vector<std::string>& arguments) {
  return outputOf(command(folder, arguments));
}

/// Why git failed, in its words and on one line.
std::string reasonOf(const ProcessResult& result);

/// The records of `text` that are not empty.
std::vector<std::string> records(std::string_view text, char separator = '\n');

} // namespace irfarm::git
