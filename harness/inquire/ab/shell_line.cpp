#include "harness/inquire/ab/shell_line.h"

#include "harness/base/support/error.h"
#include "harness/base/support/process.h"
#include "harness/base/support/text.h"
#include <algorithm>
#include <fmt/format.h>
#include <memory>
#include <regex>
#include <wordexp.h>

namespace irfarm::ab {
namespace {

/// Like `set -e -o pipefail`, except that a writer whose reader has had enough, as before `head`,
/// has not failed. A subshell tells the main one, since `$(...)` and `<(...)` drop its status.
constexpr std::string_view failFast =
    R"(set -ETo pipefail; shopt -s globstar; trap 'exit 1' USR2; )"
    R"(_fail() { [ $BASHPID = $$ ] || kill -USR2 $$; exit $1; }; )"
    R"(trap '_s=$?; [ $_s = 141 ] || _fail $_s' ERR; )";

/// A plain `wait` succeeds whatever became of the jobs. Those that the line killed have not failed.
constexpr std::string_view checkJobs =
    R"(wait() { [ $# = 0 ] || { unset '_jobs[$!]'; builtin wait "$@"; return; }; )"
    R"(for _p in ${!_jobs[@]}; do [ $_p = 0 ] || builtin wait $_p 2>/dev/null || )"
    R"({ _s=$?; case $_s in 127|130|137|141|143) ;; *) _fail $_s ;; esac; }; done; builtin wait; }; )";

/// In `a && b; c`, a failure of `a` is no error to a shell. Unless `a` is a test, it is to us.
constexpr std::string_view checkLast =
    R"(case $_r:$_last in 0:*|141:*|*:test\ *|*:\[*|*:\(\(*|*:grep\ *|*:command\ -v*|*:cmp\ *) ;; )"
    R"(*) _fail $_r ;; esac; _last=$BASH_COMMAND; )";

/// Whether the line may deal with a failure itself.
bool handlesFailures(std::string_view line) {
  return line.find("||") != std::string_view::npos ||
         std::regex_search(line.begin(), line.end(),
                           std::regex(R"((^|[\s;(&|])(if|while|until|!)\s)"));
}

/// Whether a shell would do more with the line than split it and remove quotes.
bool hasShellSyntax(std::string line) {
  // A pattern may match only later, so its signs become one that wordexp refuses outside quotes.
  std::ranges::replace_if(
      line, [](char letter) { return letter == '*' || letter == '?' || letter == '['; }, '|');
  wordexp_t expanded{};
  // After some errors it holds the words so far.
  const std::unique_ptr<wordexp_t, decltype(&::wordfree)> owner(&expanded, &::wordfree);
  if (const int error = ::wordexp(line.c_str(), &expanded, WRDE_NOCMD); error != 0)
    // An unclosed quote is the user's slip, which splitting the line reports.
    return error != WRDE_SYNTAX || !shellWords(line).empty();
  return !std::ranges::equal(std::span(expanded.we_wordv, expanded.we_wordc), shellWords(line));
}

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
  if (hasShellSyntax(line))
    return true;
  const suite::Command words = shellWords(line);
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
  const bool hasJobs = startsJobs(line);
  const bool isHandled = handlesFailures(line);
  std::string beforeEach = hasJobs ? "_jobs[${!:-0}]=1; " : "";
  if (!isHandled && line.find("&&") != std::string::npos)
    beforeEach = fmt::format(R"(_r=$?; [ -n "$FUNCNAME" ] || {{ {} }}; {})", checkLast, beforeEach);
  std::string script = std::string(failFast) + std::string(hasJobs ? checkJobs : "");
  if (line.find("||") == std::string::npos)
    script += R"(command_not_found_handle() { echo "$1: command not found" >&2; _fail 127; }; )";
  script += fmt::format("trap '_e=$?; trap - DEBUG; {}[ $_e != 141 ] || exit 0' EXIT; ",
                        hasJobs ? "[ $_e != 0 ] || wait; " : "");
  if (!beforeEach.empty())
    script += fmt::format("trap '{}' DEBUG; ", beforeEach);
  // On a line of its own, so that a comment or a mistake in it swallows none of the rest.
  script += '\n' + line;
  return {"bash", "-c", script};
}

} // namespace irfarm::ab
