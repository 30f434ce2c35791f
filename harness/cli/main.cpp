#include "harness/base/support/error.h"
#include "harness/cli/command_line.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/commands/supervisor.h"

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace irfarm::cli {

using namespace commands;

namespace {

/// A path that the user named is bad input. A full disk is not, and 1 would mean a regression.
int statusOf(const std::system_error& error) {
  constexpr std::array pathErrors{ENOENT, ENOTDIR, EISDIR, EACCES, EEXIST, EROFS, ENAMETOOLONG};
  return std::ranges::count(pathErrors, error.code().value()) > 0 ? BadInput : Incomplete;
}

/// Undoes what a daemon, or a redirection such as `2>&-`, may have handed down.
void resetInheritedState() {
  // While it is ignored, no child's exit status can be had.
  std::signal(SIGCHLD, SIG_DFL);
  // A journal or a socket would take a closed stream's number, and get its text. A report that
  // reaches nobody must still fail, so standard output stays unwritable.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
}

int execute(int argc, char** argv) {
  try {
    // Their arguments are another program's, which CLI11 would take apart.
    if (argc > 1 && argv[1] == std::string_view("supervise"))
      return supervise({argv + 2, argv + argc});
    if (argc > 1 && argv[1] == std::string_view("env"))
      return runWithEnv({argv + 2, argv + argc});
    return CommandLine().execute({argv + 1, argv + argc});
  } catch (const InputError& error) {
    warn(error.what());
    return BadInput;
  } catch (const std::system_error& error) {
    warn(error.what());
    return statusOf(error);
  } catch (const std::exception& error) {
    warn(error.what());
    return Incomplete;
  }
}

} // namespace
} // namespace irfarm::cli

int main(int argc, char** argv) {
  irfarm::cli::resetInheritedState();
  irfarm::commands::joinJob();
  return irfarm::commands::leaveJob(irfarm::cli::execute(argc, argv));
}
