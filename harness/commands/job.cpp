#include "harness/commands/job.h"

#include "harness/base/support/error.h"
#include "harness/base/support/quantities.h"
#include "harness/base/support/text.h"
#include "harness/commands/output.h"
#include "harness/commands/supervisor.h"
#include "harness/lab/farm/job.h"

#include <algorithm>
#include <set>

namespace irfarm::commands {
namespace {

std::optional<double> deadlineOf(const std::string& text) {
  try {
    return text.empty() ? std::nullopt : std::optional(parseDuration(text));
  } catch (const InputError& error) {
    throw InputError(std::string("--deadline: ") + error.what());
  }
}

} // namespace

suite::Suite loadSuite(const JobOptions& options) {
  suite::Suite suite = suite::loadSuite(options.suite, ownExecutable().parent_path().parent_path());
  if (suite.build)
    suite.build->fetches = !options.noFetch;
  if (options.isHunt && !suite.hunt)
    throw InputError(options.suite + " has no [hunt] table; configs/hunt-llvm.toml is an example");
  if (options.isHunt)
    suite.workloads = {suite.hunt->idle};
  else if (suite.hunt)
    for (const auto* names : {&options.selection.only, &options.selection.named})
      for (const std::string& name : *names)
        if (auto workload = suite.hunt->workloadOf(name.substr(0, name.find('/', name.rfind('@'))));
            workload &&
            std::ranges::count(suite.workloads, workload->name, &suite::WorkloadSpec::name) == 0)
          suite.workloads.push_back(std::move(*workload));
  return suite;
}

suite::Suite checkSuite(const JobOptions& options) {
  suite::Suite suite = loadSuite(options);
  plan::makeExperiment(suite, {options.selection});
  deadlineOf(options.deadline);
  return suite;
}

void requireNotInSuite(const std::string& output, const fs::path& suitePath) {
  if (std::error_code ignored; !fs::is_regular_file(output, ignored))
    return;
  requireNotInput(output, suitePath);
  suite::Suite suite;
  try {
    suite = loadSuite({.suite = suitePath});
  } catch (const InputError&) {
    return;
  }
  const auto spare = [&](const std::vector<std::string>& words) {
    for (const std::string& word : words)
      requireNotInput(output, suite.folder / replaced(word, "{suite_dir}", suite.folder.string()));
  };
  for (const suite::SubjectSpec& subject : suite.subjects)
    for (const auto& [name, value] : subject.vars)
      spare(value.items);
  if (suite.build)
    spare(suite.build->command);
  if (suite.hunt)
    spare(suite.hunt->command);
  for (const suite::WorkloadSpec& workload : suite.workloads) {
    for (const auto* command :
         {&workload.command, &workload.prepare, &workload.check, &workload.generate})
      spare(*command);
    for (const suite::InputFile& file : workload.files) {
      requireNotInput(output, file.path);
      for (const fs::path& array : file.call.files(workload.replicas))
        requireNotInput(output, array);
    }
  }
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
  const farm::JobSettings job{.loadSuite = [&] { return loadSuite(options); },
                              .selection = options.selection,
                              .store = options.store,
                              .deadlineSeconds = deadlineOf(options.deadline),
                              .isTerminal = joinJob(),
                              .explains = options.explains};
  if (options.ranks > 1 && !farm::World::isLaunched()) {
    // A mistake in the suite should not wait for MPI to start.
    checkSuite(options);
    return runUnderMpirun(options.ranks, options.arguments);
  }
  return farm::runJob(job, [&](farm::Farm& farm) {
    // A bad --only or --subject should not wait for a build either.
    plan::makeExperiment(farm.suite(), {options.selection});
    return lead(farm);
  });
}

} // namespace irfarm::commands
