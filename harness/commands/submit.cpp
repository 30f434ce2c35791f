#include "harness/commands/submit.h"

#include "harness/commands/job.h"
#include "harness/commands/output.h"
#include "harness/lab/build/mirror.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace irfarm::commands {
namespace {

/// Asks for as few nodes as hold that many ranks.
void setRanks(cluster::Profile& profile, std::uint32_t ranks) {
  profile.ranks = ranks;
  if (profile.ranksPerNode)
    profile.nodes = (ranks + *profile.ranksPerNode - 1) / *profile.ranksPerNode;
}

} // namespace

cluster::Profile profileOf(const JobOptions& options, const std::string& file) {
  cluster::Profile profile = cluster::loadProfile(file);
  if (options.ranks > 0)
    setRanks(profile, options.ranks);
  return profile;
}

cluster::Job jobOf(const JobOptions& options, const std::string& command, const std::string& flag,
                   const std::vector<GivenOption>& given) {
  constexpr std::array<std::string_view, 4> own{"--cluster", "--dry-run", "--ranks", "--no-wait"};
  const suite::Suite suite = checkSuite(options);
  cluster::Job job{.name = "irfarm-" + suite.name,
                   .arguments = {command, fs::absolute(options.suite), flag},
                   .logFolder = fs::path(options.store) / "logs"};
  for (const GivenOption& option : given) {
    if (option.name == flag || std::ranges::count(own, option.name) > 0)
      continue;
    job.arguments.push_back(option.name);
    if (option.value)
      job.arguments.push_back(*option.value);
  }
  // It is fetched on submitting, since compute nodes may be offline.
  if (suite.build && build::isUrl(suite.build->repo) &&
      std::ranges::count(job.arguments, "--no-fetch") == 0)
    job.arguments.emplace_back("--no-fetch");
  return job;
}

int submit(const RunOptions& options, const std::string& profileFile,
           const std::vector<GivenOption>& given) {
  const cluster::Profile profile = profileOf(options, profileFile);
  return submitJob(options, options.revisions, profile, jobOf(options, "run", "--resume", given),
                   options.dryRun);
}

int submitJob(const JobOptions& options, const std::vector<std::string>& revisions,
              const cluster::Profile& profile, const cluster::Job& job, bool isDryRun) {
  if (!revisions.empty()) {
    const suite::Suite suite = loadSuite(options);
    git::Repository repository = build::openRepository(suite);
    repository.leaveOut(options.store);
    std::vector<std::string> commits;
    for (const auto& [name, commit] : resolveAll(repository, revisions))
      if (commit.depth > 0 || !commit.parents.empty())
        commits.push_back(commit.depth > 0 ? commit.hash : commit.parents.front());
    if (!isDryRun)
      build::Builder(suite).prefetch(commits);
  }
  if (isDryRun) {
    emit(cluster::batchScript(profile, job));
    return Fine;
  }
  const cluster::Submitted submitted = cluster::submit(profile, job);
  emit(fmt::format("Submitted batch job {}\n", submitted.id));
  warn("its log will be " + submitted.log.string());
  return Fine;
}

} // namespace irfarm::commands
