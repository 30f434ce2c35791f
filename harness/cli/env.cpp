#include "harness/cli/commands.h"
#include "harness/support/files.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

namespace irfarm::cli {

int runWithEnv(std::vector<std::string> arguments) {
  if (arguments.size() < 5 || arguments[3] != "--")
    throw InputError("usage: irfarm env SUITE.toml SUBJECT PREFIX -- COMMAND...");
  const std::vector<suite::Subject> subjects =
      suite::listedSubjectsAt(suite::loadSuite(arguments[0], arguments[2]), arguments[2]);
  const auto subject = std::ranges::find(subjects, arguments[1], &suite::Subject::name);
  if (subject == subjects.end())
    throw InputError(fmt::format("{} has no subject '{}'", arguments[0], printable(arguments[1])));
  for (const auto& [name, value] : subject->env)
    ::setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> words(arguments.size() - 3);
  std::transform(arguments.begin() + 4, arguments.end(), words.begin(),
                 [](std::string& word) { return word.data(); });
  ::execvp(words[0], words.data());
  throwErrno("cannot start " + arguments[4]);
}

} // namespace irfarm::cli
