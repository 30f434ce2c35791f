#include "harness/lab/cluster/batch_script.h"

#include "harness/base/support/error.h"
#include "harness/base/support/quantities.h"
#include "harness/base/support/text.h"
#include "harness/lab/cluster/scratch.h"

#include <algorithm>
#include <fmt/ranges.h>

namespace irfarm::cluster {
namespace {

using Words = std::vector<std::string>;

bool isControl(unsigned char letter) { return letter < ' ' || letter == 0x7f; }

/// One word for bash, on one line: sbatch obeys a line that starts with #PBS even inside quotes.
std::string bashWord(std::string_view word) {
  if (std::ranges::none_of(word, isControl))
    return shellQuote(word);
  std::string quoted = "$'";
  for (const char letter : word)
    quoted += isControl(letter) || letter == '\'' || letter == '\\'
                  ? fmt::format("\\x{:02x}", static_cast<int>(letter))
                  : std::string(1, letter);
  return quoted + "'";
}

std::string bashWords(Words words) {
  std::ranges::transform(words, words.begin(), bashWord);
  return fmt::to_string(fmt::join(words, " "));
}

/// sbatch splits at spaces, ends at #, and knows both quotes and the backslash.
std::string sbatchWord(std::string_view word) {
  if (!word.empty() && word.find_first_of(" #\"'\\$`;|&<>()") == std::string_view::npos)
    return std::string(word);
  const std::size_t value = word.starts_with("--") ? word.find('=') + 1 : 0;
  std::string quoted = std::string(word.substr(0, value)) + '"';
  for (const char letter : word.substr(value))
    quoted += letter == '"' || letter == '\\' ? std::string{'\\', letter} : std::string(1, letter);
  return quoted + '"';
}

std::string logPattern(const Job& job) {
  const std::string folder = fs::absolute(job.logFolder).lexically_normal();
  if (folder.find('\\') != std::string::npos || std::ranges::any_of(folder, isControl))
    throw InputError(
        fmt::format("Slurm cannot write a log in '{}', whose path holds a backslash or "
                    "a control character",
                    printable(folder)));
  return logFile({.logFolder = fmt::to_string(fmt::join(split(folder, '%'), "%%"))}, "%j");
}

/// How long before its time limit a job stops to publish.
std::uint64_t marginSeconds(const Profile& profile) {
  const std::uint64_t minutes = profile.minutes.value_or(0);
  return minutes == 0 ? 120 : std::clamp<std::uint64_t>(minutes * 6, 20, 300);
}

std::string directives(const Profile& profile, const Job& job) {
  std::string lines;
  for (const Words& option : sbatchOptions(profile, job)) {
    lines += "#SBATCH";
    for (const std::string& word : option)
      lines += " " + sbatchWord(word);
    lines += '\n';
  }
  return lines;
}

std::string moduleLines(const Profile& profile) {
  if (profile.modules.empty())
    return "";
  std::string lines = "\ntype module &>/dev/null || source /etc/profile\n";
  for (const std::string& name : profile.modules)
    lines += fmt::format("module load {0} || fail cannot load the module {0}\n", bashWord(name));
  return lines;
}

std::string scratchLines(const Profile& profile) {
  if (profile.scratch.empty())
    return "";
  std::string lines =
      "\n# Inputs and outputs stay on each node. Every rank makes this folder for itself.\n";
  std::string path;
  for (const ScratchPiece& piece : splitScratch(profile.scratch)) {
    if (piece.isVariable)
      lines +=
          fmt::format("[[ -n ${0} ]] || fail scratch names {0}, which is not set\n", piece.text);
    path += piece.isVariable ? fmt::format("\"${{{}}}\"", piece.text) : bashWord(piece.text);
  }
  return lines + "export IRFARM_SCRATCH=" + path + "\n";
}

Words launcherOf(const Profile& profile) {
  const std::uint64_t ranks =
      profile.ranks ? *profile.ranks
                    : std::uint64_t{profile.nodes.value_or(1)} * profile.ranksPerNode.value_or(1);
  if (profile.launcher == Profile::Launcher::Mpirun)
    return {"mpirun", "-n", std::to_string(ranks)};
  if (profile.launcher == Profile::Launcher::Srun)
    return {"srun", "--mpi=pmix", "--export=ALL", "--kill-on-bad-exit=0", "--wait=0", "--no-kill"};
  return profile.customLauncher;
}

/// Gives `arguments` a deadline inside the time limit. False if the user's own comes first.
bool fitDeadline(Words& arguments, const Profile& profile) {
  constexpr std::string_view joined = "--deadline=";
  auto own = std::ranges::find_if(
      arguments, [&](const std::string& word) { return (word + "=").starts_with(joined); });
  const std::uint64_t limit = profile.minutes.value_or(0) * 60;
  const std::uint64_t seconds = limit - std::min(limit, marginSeconds(profile));
  if (own != arguments.end()) {
    const bool isApart = !own->starts_with(joined) && own + 1 != arguments.end();
    const std::string text = isApart ? own[1] : own->substr(std::min(joined.size(), own->size()));
    if (limit == 0 || parseDuration(text) <= static_cast<double>(seconds))
      return false;
    arguments.erase(own, own + (isApart ? 2 : 1));
  }
  if (limit > 0)
    arguments.insert(arguments.end(), {"--deadline", fmt::format("{}s", seconds)});
  return true;
}

} // namespace

std::vector<Words> sbatchOptions(const Profile& profile, const Job& job) {
  std::vector<Words> options;
  const auto add = [&](std::string_view option, const auto& value) {
    if (const std::string text = fmt::to_string(value); !text.empty())
      options.push_back({fmt::format("--{}={}", option, text)});
  };
  std::string name = job.name;
  std::ranges::replace_if(name, isControl, ' ');
  add("job-name", name);
  add("partition", profile.partition);
  add("account", profile.account);
  if (profile.nodes || !profile.ranks)
    add("nodes", std::min(profile.nodes.value_or(1), profile.ranks.value_or(UINT32_MAX)));
  if (profile.ranks)
    add("ntasks", *profile.ranks);
  else
    add("ntasks-per-node", profile.ranksPerNode.value_or(1));
  add("gpus-per-node", profile.gpusPerNode);
  if (const auto memory = profile.memoryMiB)
    add("mem", *memory == 0          ? "0"
               : *memory % 1024 == 0 ? fmt::format("{}G", *memory / 1024)
                                     : fmt::format("{}M", *memory));
  if (const auto time = profile.minutes)
    add("time", *time == 0 ? "UNLIMITED" : fmt::format("{:02}:{:02}:00", *time / 60, *time % 60));
  add("output", logPattern(job));
  add("open-mode", "append");
  add("signal", fmt::format("B:USR1@{}", marginSeconds(profile)));
  options.push_back({"--requeue"});
  options.push_back({"--no-kill"});
  if (job.isSingleton)
    add("dependency", "singleton");
  options.insert(options.end(), profile.extra.begin(), profile.extra.end());
  return options;
}

fs::path logFile(const Job& job, std::string_view jobId) {
  return job.logFolder / fmt::format("slurm-{}.out", jobId);
}

std::string batchScript(const Profile& profile, const Job& job) {
  Words arguments = job.arguments;
  const bool mayGoOn = fitDeadline(arguments, profile);
  const bool usesSrun = profile.launcher != Profile::Launcher::Mpirun;
  return fmt::format(
      R"(#!/bin/bash
{directives}
fail() {{ echo "irfarm: $*" >&2; exit 2; }}
trap '' USR1 # Until irfarm listens for it.
cd {folder} || fail this node does not see the working folder
{modules}{scratch}{cpus}
# `supervise` passes signals on, so that the job publishes what it has. It exits with rank 0's
# status, and queues the job again if that ran out of time or died.
exec {program} supervise --requeues {requeues} -- \
  {launcher} \
  {program} {arguments}
)",
      fmt::arg("directives", directives(profile, job)),
      fmt::arg("folder", bashWord(fs::current_path().string())),
      fmt::arg("modules", moduleLines(profile)), fmt::arg("scratch", scratchLines(profile)),
      fmt::arg("cpus", usesSrun ? "\n# srun does not inherit this from sbatch.\n[[ -z "
                                  "$SLURM_CPUS_PER_TASK ]] || export "
                                  "SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK\n"
                                : ""),
      fmt::arg("program", bashWord(ownExecutable().string())),
      fmt::arg("requeues", mayGoOn ? profile.requeues : 0),
      fmt::arg("launcher", bashWords(launcherOf(profile))),
      fmt::arg("arguments", bashWords(arguments)));
}

} // namespace irfarm::cluster
