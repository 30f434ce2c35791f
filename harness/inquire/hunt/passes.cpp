#include "harness/inquire/hunt/passes.h"

#include "harness/base/support/error.h"
#include "harness/base/support/process.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/define/plan/commands.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <set>

namespace irfarm::hunt {
namespace {

constexpr double patienceSeconds = 60;

bool isWorthTrying(std::string_view pass) {
  return std::ranges::none_of(split(pass, '-'),
                              [](std::string_view part) {
                                return isAnyOf(part,
                                               {"print", "dot", "view", "dump", "test", "trigger",
                                                "snapshot", "eval", "debugify", "helloworld"});
                              }) &&
         !pass.starts_with("no-op");
}

} // namespace

std::vector<std::string> passesIn(std::string_view listing, std::string_view language) {
  const bool isLlvm = language == "llvm";
  const std::string_view mark = isLlvm ? "  " : "      --";
  std::set<std::string> passes;
  bool isListing = false;
  for (const std::string_view line : split(listing, '\n')) {
    if (isLlvm && !line.starts_with(' '))
      isListing = line.find(" passes") != line.npos && !line.starts_with("Machine");
    else if (!isLlvm && (trim(line) == "Passes:" || trim(line) == "Pass Pipelines:" ||
                         line.starts_with("  -")))
      isListing = trim(line) == "Passes:";
    else if (isListing && line.starts_with(mark)) {
      const std::string_view rest = line.substr(mark.size());
      if (const std::string_view pass = rest.substr(0, rest.find_first_of("< ="));
          !pass.empty() && isWorthTrying(pass))
        passes.emplace(pass);
    }
  }
  return {passes.begin(), passes.end()};
}

std::vector<std::string> findPasses(const plan::Experiment& experiment,
                                    const suite::Hunt& settings) {
  const TempFolder scratch;
  plan::SampleSetup setup{.input = scratch.path() / ("input" + settings.idle.suffix),
                          .folder = scratch.path(),
                          .workdir = scratch.path()};
  generate::emit(plan::shardSpecOf(experiment, 0, 0),
                 openFile(setup.input, O_WRONLY | O_CREAT).get());
  const auto run = [&](const suite::Command& more) {
    plan::Invocation invocation = plan::measuredCommand(experiment, setup);
    invocation.argv.insert(invocation.argv.end(), more.begin(), more.end());
    return runProcess({.arguments = invocation.argv,
                       .folder = invocation.folder,
                       .environment = invocation.env,
                       .timeoutSeconds = patienceSeconds});
  };
  for (; setup.subject < experiment.subjects.size(); ++setup.subject)
    if (const ProcessResult result = run({}); !result.succeeded())
      throw InputError(secrets::masked(fmt::format(
          "without a pass, subject '{}' {} on the smallest {} input, which takes LLVM 15 or later. "
          "Check `language`, or give `baseline` in [hunt]. The command was {}\n{}",
          experiment.run.subjects[setup.subject].name, result.ending(), settings.language,
          shellJoin(plan::measuredCommand(experiment, setup).argv),
          trim(endOf(result.error, 600)))));
  if (!settings.passes.empty())
    return settings.passes;
  --setup.subject;
  const char* option = settings.language == "llvm" ? "--print-passes" : "--help";
  std::vector<std::string> passes = passesIn(run({option}).output, settings.language);
  if (passes.empty())
    throw InputError(fmt::format(
        "the tool lists no passes for {}, so name them in [hunt], as passes = [...]", option));
  return passes;
}

} // namespace irfarm::hunt
