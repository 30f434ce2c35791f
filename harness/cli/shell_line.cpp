#include "harness/cli/shell_line.h"

#include "harness/suite/shell_words.h"
#include "harness/support/error.h"
#include "harness/support/process.h"

namespace irfarm::cli {
namespace {

/// Like `set -e -o pipefail`, except that a writer whose reader has had enough, as before `head`,
/// has not failed.
constexpr std::string_view failFast = R"(set -Eo pipefail; shopt -s globstar; )"
                                      R"(trap '_s=$?; [ $_s = 141 ] || exit $_s' ERR; )"
                                      R"(trap '_s=$?; [ $_s != 141 ] || exit 0' EXIT; )";

/// A plain `wait` succeeds whatever became of the jobs. Those that the line killed have not failed.
constexpr std::string_view checkJobs =
    R"(trap '_jobs[${!:-0}]=1' DEBUG; )"
    R"(wait() { [ $# = 0 ] || { unset '_jobs[$!]'; builtin wait "$@"; return; }; )"
    R"(for _p in ${!_jobs[@]}; do [ $_p = 0 ] || builtin wait $_p 2>/dev/null || )"
    R"(case $? in 127|130|137|141|143) ;; *) exit ;; esac; done; builtin wait; }; )";

bool startsJobs(std::string_view line) {
  const auto isOperator = [&](std::size_t at) {
    return at < line.size() && std::string_view("&<>|").find(line[at]) != std::string_view::npos;
  };
  for (std::size_t at = 0; (at = line.find('&', at)) != std::string_view::npos; ++at)
    if (!isOperator(at - 1) && !isOperator(at + 1))
      return true;
  return false;
}

} // namespace

bool needsShell(const std::string& line) {
  char quote = 0;
  for (const char letter : line) {
    const std::string_view special = quote == 0     ? "|&;<>()$`*?[~#{\\\n"
                                     : quote == '"' ? "$`\\"
                                                    : "";
    if (special.find(letter) != std::string_view::npos)
      return true;
    if ((letter == '\'' || letter == '"') && (quote == 0 || quote == letter))
      quote = quote == 0 ? letter : '\0';
  }
  const suite::Command words = suite::shellWords(line);
  if (words.empty())
    throw InputError("a command is empty");
  // The shell's own `time` takes a whole line, and GNU's would not start a built-in.
  if (words.front() != "time" && findProgram(words.front()))
    return false;
  if (words.front().find('=') == std::string::npos &&
      (words.front().find('/') != std::string::npos ||
       !runProcess({{"bash", "-c", "command -v -- \"$0\"", words.front()}}).succeeded()))
    throw InputError("cannot start '" + words.front() + "': there is no such program");
  return true;
}

suite::Command inShell(const std::string& line) {
  // On a line of its own, so that a comment or a mistake in it swallows none of the rest.
  std::string script = std::string(failFast) + std::string(startsJobs(line) ? checkJobs : "");
  script += '\n' + line;
  if (startsJobs(line))
    script += "\n_s=$?; wait; exit $_s";
  return {"bash", "-c", script};
}

} // namespace irfarm::cli
