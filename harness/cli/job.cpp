#include "harness/cli/job.h"

#include "harness/cli/mpirun.h"
#include "harness/farm/job.h"
#include "harness/suite/quantities.h"
#include "harness/support/error.h"

#include <algorithm>
#include <set>

namespace irfarm::cli {
namespace {

std::optional<double> deadlineOf(const std::string& text) {
  try {
    return text.empty() ? std::nullopt : std::optional(suite::parseDuration(text));
  } catch (const InputError& error) {
    throw InputError(std::string("--deadline: ") + error.what());
  }
}

} // namespace

suite::Suite loadSuite(const JobOptions& options) {
  return suite::loadSuite(options.suite, ownExecutable().parent_path().parent_path());
}

suite::Suite checkSuite(const JobOptions& options) {
  suite::Suite suite = loadSuite(options);
  plan::makePlan(suite, options.selection);
  deadlineOf(options.deadline);
  return suite;
}

std::vector<git::Revision> resolveAll(const git::Repository& repository,
                                      const std::vector<std::string>& specs) {
  std::vector<git::Revision> revisions;
  std::set<std::string> names;
  for (const std::string& spec : specs) {
    if (std::ranges::count(specs, spec) > 1)
      throw InputError("--rev: '" + spec + "' is given twice");
    for (git::Revision& revision : repository.resolve(spec))
      if (names.insert(revision.name).second)
        revisions.push_back(std::move(revision));
  }
  return revisions;
}

int runJob(const JobOptions& options, const std::function<int(farm::Farm&)>& lead) {
  const farm::JobOptions job{.loadSuite = [&] { return loadSuite(options); },
                             .selection = options.selection,
                             .store = options.store,
                             .deadlineSeconds = deadlineOf(options.deadline),
                             .isTerminal = joinJob()};
  if (options.ranks > 1 && !farm::World::isLaunched()) {
    // A mistake in the suite should not wait for MPI to start.
    checkSuite(options);
    return runUnderMpirun(options.ranks, options.arguments);
  }
  return farm::runJob(job, [&](farm::Farm& farm) {
    // Nor for a build.
    plan::makePlan(farm.suite(), options.selection);
    return lead(farm);
  });
}

} // namespace irfarm::cli
