#include "harness/cli/mpirun.h"

#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/farm/world.h"
#include "harness/support/error.h"
#include "harness/support/files.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irfarm::cli {
namespace {

/// Set for the ranks, to "terminal" or "log".
constexpr const char* supervisorVariable = "IRFARM_SUPERVISOR";

bool hasTerminal() {
  const char* kind = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) && !(kind && std::string_view(kind) == "dumb");
}

/// Open MPI reads these, and any other MPI ignores them. What the user set stands.
void setDefaults() {
  const auto prefer = [](const char* name, const char* value) { ::setenv(name, value, 0); };
  prefer("OMPI_ALLOW_RUN_AS_ROOT", "1");
  prefer("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
  // The farm binds each sample, and lets surplus ranks take turns.
  prefer("OMPI_MCA_hwloc_base_binding_policy", "none");
  prefer("OMPI_MCA_rmaps_base_oversubscribe", "1");
  prefer("PRTE_MCA_hwloc_default_binding_policy", "none");
  prefer("PRTE_MCA_rmaps_default_mapping_policy", "slot:oversubscribe");
  // Rank 0's exit status is an answer, not a crash to be explained.
  prefer("OMPI_MCA_orte_execute_quiet", "1");
  // Outside an allocation all ranks are on this node, and probing for fabrics only costs time.
  if (!std::getenv("SLURM_JOB_ID") && !std::getenv("PBS_JOBID") && !std::getenv("LSB_JOBID") &&
      !std::getenv("OMPI_MCA_orte_default_hostfile")) {
    prefer("OMPI_MCA_pml", "ob1");
    prefer("OMPI_MCA_btl", "^ofi,openib,uct,usnic,tcp");
  }
  ::setenv(supervisorVariable, hasTerminal() ? "terminal" : "log", 1);
}

[[noreturn]] void becomeMpirun(std::vector<std::string>& command, const sigset_t& originalMask) {
  // In a session of its own, Ctrl-C does not reach it, and so does not kill ranks that are
  // publishing.
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::sigprocmask(SIG_SETMASK, &originalMask, nullptr);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  // Open MPI takes a full path in argv[0] as --prefix, and would put that first on subjects' PATH.
  const std::string program = std::exchange(command[0], fs::path(command[0]).filename());
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  ::execv(program.c_str(), words.data());
  std::perror(words[0]);
  ::_exit(127);
}

} // namespace

int runUnderMpirun(std::uint32_t ranks, const std::vector<std::string>& arguments) {
  const std::optional<std::string> mpirun = farm::World::mpirun();
  if (!mpirun)
    throw InputError("-n needs mpirun, which is not on PATH");
  std::vector<std::string> command{*mpirun, "-n", std::to_string(ranks), ownExecutable()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  setDefaults();

  sigset_t watched;
  sigset_t original;
  ::sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGUSR1})
    ::sigaddset(&watched, signal);
  std::signal(SIGCHLD, SIG_DFL);
  ::sigprocmask(SIG_BLOCK, &watched, &original);
  const pid_t child = ::fork();
  if (child < 0)
    throwErrno("cannot start mpirun");
  if (child == 0)
    becomeMpirun(command, original);

  int status = 0;
  for (bool asked = false; ::waitpid(child, &status, WNOHANG) == 0;) {
    // mpirun forwards SIGUSR1, on which the job publishes and ends. A second request insists.
    if (const int signal = ::sigwaitinfo(&watched, nullptr); signal > 0 && signal != SIGCHLD)
      ::kill(child, std::exchange(asked, true) && signal != SIGUSR1 ? SIGTERM : SIGUSR1);
  }
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  if (code == Fine || code == BadInput || code == Incomplete)
    return code;
  warn(fmt::format("the MPI job ended with status {}. --resume continues from the samples that it "
                   "recorded; OMPI_MCA_orte_execute_quiet=0 shows mpirun's messages",
                   code));
  return Incomplete;
}

bool joinJob() {
  const char* supervisor = std::getenv(supervisorVariable);
  if (!supervisor)
    return hasTerminal();
  const bool isTerminal = std::string_view(supervisor) == "terminal";
  ::unsetenv(supervisorVariable);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  return isTerminal;
}

} // namespace irfarm::cli
