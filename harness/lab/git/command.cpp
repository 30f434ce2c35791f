#include "harness/lab/git/command.h"

#include "harness/base/support/error.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"

#include <fmt/format.h>
#include <iomanip>
#include <sstream>

namespace irfarm::git {

Environment neutralEnvironment() {
  Environment environment = inheritedEnvironment();
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
        "GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_OBJECT_DIRECTORY",
        "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_CONFIG",
        "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_LITERAL_PATHSPECS",
        "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"})
    environment.erase(name);
  environment["GIT_TERMINAL_PROMPT"] = "0";
  environment["GCM_INTERACTIVE"] = "never";
  environment["SSH_ASKPASS_REQUIRE"] = "never";
  return environment;
}

Process command(const fs::path& folder, const std::vector<std::string>& arguments) {
  Process git{.arguments = {"git"}, .folder = folder, .inherited = neutralEnvironment()};
  // Nothing of git's may stay behind to run beside a measurement.
  for (const char* setting : {"core.hooksPath=/dev/null", "core.fsmonitor=", "gc.autoDetach=false",
                              "core.splitIndex=false"})
    git.arguments.insert(git.arguments.end(), {"-c", setting});
  git.arguments.insert(git.arguments.end(), arguments.begin(), arguments.end());
  return git;
}

void borrowObjects(Process& git, const fs::path& folder) {
  // In quotes, since a colon would part two folders.
  std::ostringstream quoted;
  quoted << std::quoted(folder.native());
  git.environment["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = quoted.str();
}

std::string outputOf(const Process& git) {
  ProcessResult result = runProcess(git);
  if (!result.succeeded())
    throw InputError(fmt::format("git failed in {}: {}", git.folder.string(), reasonOf(result)));
  if (result.output.ends_with('\n'))
    result.output.pop_back();
  return std::move(result.output);
}

std::string reasonOf(const ProcessResult& result) {
  std::string reason;
  for (const std::string& record : records(result.error)) {
    std::string_view line = trim(record);
    for (const std::string_view label : {"fatal: ", "error: "})
      if (line.starts_with(label))
        line.remove_prefix(label.size());
    if (!line.starts_with("hint:"))
      reason.append(reason.empty() ? "" : "; ").append(printable(line));
  }
  return reason.empty() || result.timedOut ? "it " + result.ending() : secrets::masked(reason);
}

std::vector<std::string> records(std::string_view text, char separator) {
  std::vector<std::string> found;
  for (const std::string_view record : split(text, separator))
    if (!record.empty())
      found.emplace_back(record);
  return found;
}

} // namespace irfarm::git
