#include "harness/base/support/process.h"
#include "harness/base/support/text.h"
#include "harness/commands/commands.h"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

namespace irfarm::commands {

int runWithEnv(std::vector<std::string> arguments) {
  if (arguments.size() < 5 || arguments[3] != "--")
    throw InputError("usage: irfarm env SUITE.toml SUBJECT PREFIX -- COMMAND...");
  const std::vector<suite::SubjectSpec> subjects =
      suite::listedSubjectsAt(suite::loadSuite(arguments[0], arguments[2]), arguments[2]);
  const auto subject = std::ranges::find(subjects, arguments[1], &suite::SubjectSpec::name);
  if (subject == subjects.end())
    throw InputError(fmt::format("{} has no subject '{}'", arguments[0], printable(arguments[1])));
  for (const auto& [name, value] : subject->env)
    ::setenv(name.c_str(), value.c_str(), 1);
  ::execvp(arguments[4].c_str(), pointersTo(std::span(arguments).subspan(4)).data());
  throwErrno("cannot start " + arguments[4]);
}

} // namespace irfarm::commands
