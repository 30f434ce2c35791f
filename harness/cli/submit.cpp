#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/cluster/slurm.h"
#include "harness/suite/quantities.h"
#include "harness/support/error.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace irfarm::cli {
namespace {

/// So that a mistake does not wait in the queue. Subjects' programs are left unchecked, since the
/// profile's modules may bring them. Returns the suite's name.
std::string checkSuite(const RunOptions& options) {
  const suite::Suite suite =
      suite::loadSuite(options.suite, ownExecutable().parent_path().parent_path());
  plan::makePlan(suite, options.selection);
  try {
    if (!options.deadline.empty())
      suite::parseDuration(options.deadline);
  } catch (const InputError& error) {
    throw InputError(std::string("--deadline: ") + error.what());
  }
  return suite.name;
}

/// Asks for as few nodes as hold that many ranks.
void setRanks(cluster::Profile& profile, std::uint32_t ranks) {
  profile.ranks = ranks;
  if (profile.ranksPerNode)
    profile.nodes = (ranks + *profile.ranksPerNode - 1) / *profile.ranksPerNode;
}

std::vector<std::string> runArguments(const RunOptions& options,
                                      const std::vector<GivenOption>& given) {
  constexpr std::array<std::string_view, 4> own{"--cluster", "--dry-run", "--ranks", "--resume"};
  std::vector<std::string> arguments{"run", fs::absolute(options.suite), "--resume"};
  for (const GivenOption& option : given) {
    if (std::ranges::count(own, option.name) > 0)
      continue;
    arguments.push_back(option.name);
    if (option.value)
      arguments.push_back(*option.value);
  }
  return arguments;
}

} // namespace

int submit(const RunOptions& options, const std::string& profileFile,
           const std::vector<GivenOption>& given) {
  cluster::Profile profile = cluster::loadProfile(profileFile);
  if (options.ranks > 0)
    setRanks(profile, options.ranks);
  const cluster::Job job{.name = "irfarm-" + checkSuite(options),
                         .arguments = runArguments(options, given),
                         .logFolder = fs::path(options.store) / "logs"};
  if (options.dryRun) {
    emit(cluster::batchScript(profile, job));
    return Fine;
  }
  const cluster::Submitted submitted = cluster::submit(profile, job);
  emit(fmt::format("Submitted batch job {}\n", submitted.id));
  warn("its log will be " + submitted.log.string());
  return Fine;
}

} // namespace irfarm::cli
