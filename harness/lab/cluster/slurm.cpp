#include "harness/lab/cluster/slurm.h"

#include "harness/base/support/error.h"
#include "harness/base/support/process.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <unistd.h>

namespace irfarm::cluster {
namespace {

/// Whether the variable describes the job that this process is in, as under scrontab or salloc.
/// sbatch would hand it on, and the new job's srun would take it for an option.
bool isOfOwnJob(std::string_view name) {
  constexpr std::array<std::string_view, 5> settings{
      "SLURM_CLUSTERS", "SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT", "SLURM_SACK_SOCKET"};
  if (!std::getenv("SLURM_JOB_ID") || std::ranges::count(settings, name) > 0)
    return false;
  return name.starts_with("SLURM_") || name == "SRUN_CPUS_PER_TASK" || name.starts_with("PMI_") ||
         (name.starts_with("PMIX_") && !name.starts_with("PMIX_MCA_"));
}

/// With the user's settings for MPI, which other helper programs don't get.
Environment jobEnvironment() {
  Environment environment;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    if (name != text && !isOfOwnJob(name))
      environment.emplace(name, text.substr(name.size() + 1));
  }
  return environment;
}

/// What scontrol says of a job. `id` may be "ID;CLUSTER", as sbatch prints it.
class JobRecord {
public:
  explicit JobRecord(std::string_view id) {
    if (!findProgram("scontrol"))
      return;
    const std::vector<std::string_view> parts = split(id, ';');
    Process scontrol{.arguments = {"scontrol", "show", "job", std::string(parts[0])},
                     .timeoutSeconds = 60};
    if (parts.size() > 1)
      scontrol.environment["SLURM_CLUSTERS"] = parts[1];
    text = runProcess(scontrol).output;
  }

  /// Empty if it is not known.
  std::string field(const std::string& name) const {
    // The first line ends with the job's name, which could be anything.
    const std::size_t key = text.find(" " + name + "=", text.find('\n'));
    if (key == std::string::npos)
      return "";
    const std::size_t start = key + name.size() + 2;
    return text.substr(start, text.find_first_of(" \n", start) - start);
  }

private:
  std::string text;
};

/// sbatch gives 1, which would mean a regression, for a job that was killed, and may give 0 for one
/// that was cancelled in the queue.
int statusOf(std::string_view id, int sbatchStatus) {
  const JobRecord job(id);
  const std::string state = job.field("JobState");
  const bool endedItself =
      state.empty() || ((state == "COMPLETED" || state == "FAILED" || state == "COMPLETING") &&
                        job.field("ExitCode") == fmt::format("{}:0", sbatchStatus));
  return endedItself && sbatchStatus <= Incomplete ? sbatchStatus : Incomplete;
}

} // namespace

Submitted submit(const Profile& profile, const Job& job) {
  Process sbatch{.arguments = {"sbatch", "--parsable"},
                 .inherited = jobEnvironment(),
                 .input = batchScript(profile, job)};
  if (job.waits)
    sbatch.arguments.emplace_back("--wait");
  // Variables such as SBATCH_PARTITION win over the script's lines, but not over arguments.
  for (const std::vector<std::string>& option : sbatchOptions(profile, job))
    sbatch.arguments.insert(sbatch.arguments.end(), option.begin(), option.end());
  if (!findProgram("sbatch"))
    throw InputError("sbatch is not on PATH. Submit from a login node of the cluster");
  fs::create_directories(job.logFolder);
  const ProcessResult result = runProcess(sbatch);

  // Sites wrap sbatch, and print notices around the id.
  std::string_view id;
  for (std::string_view line : split(result.output, '\n')) {
    constexpr std::string_view prose = "Submitted batch job ";
    line = trim(line.substr(line.starts_with(prose) ? prose.size() : 0));
    const std::string_view number = split(line, ';').front();
    if (!number.empty() && number.find_first_not_of("0123456789") == std::string_view::npos)
      id = line;
  }
  if (id.empty())
    throw InputError(fmt::format("sbatch {}:\n{}",
                                 result.succeeded() ? "named no job" : "refused the job",
                                 trim(result.output + result.error)));
  fmt::print(stderr, "{}", result.error);
  const std::string number(split(id, ';').front());
  return {.id = number,
          .log = logFile(job, number),
          .status = job.waits ? std::optional(statusOf(id, result.status)) : std::nullopt};
}

void requeueOwnJob(std::uint32_t most, void (*say)(const std::string&)) {
  const char* id = std::getenv("SLURM_JOB_ID");
  // To requeue a job that is being cancelled would bring it back.
  if (!id || JobRecord(id).field("JobState") != "RUNNING")
    return;
  const char* count = std::getenv("SLURM_RESTART_COUNT");
  const std::uint64_t restarts = count ? std::strtoull(count, nullptr, 10) : 0;
  if (restarts >= most) {
    say(fmt::format("the job is unfinished after {}; submit it again to go on",
                    countOf(restarts, "requeue")));
    return;
  }
  say(fmt::format("the job is unfinished, and queues itself again ({} of {})", restarts + 1, most));
  const ProcessResult result =
      runProcess({.arguments = {"scontrol", "requeue", id}, .timeoutSeconds = 60});
  // Slurm ends a requeued job's processes, and scontrol may be among them.
  if (!result.succeeded() && result.signal == 0)
    say(fmt::format("Slurm refused: {}\nSubmit it again to go on", trim(result.error)));
}

} // namespace irfarm::cluster
