#include "harness/commands/hunt.h"

#include "harness/commands/job.h"
#include "harness/commands/output.h"
#include "harness/commands/stored_case.h"
#include "harness/commands/submit.h"
#include "harness/inquire/hunt/journal.h"
#include "harness/inquire/hunt/passes.h"
#include "harness/report/html/pages.h"
#include "harness/report/hunt_report.h"

#include <fmt/format.h>

namespace irfarm::commands {

hunt::Hunt huntOn(farm::Farm& farm, const plan::ExperimentSpec& spec,
                  const hunt::Settings& settings) {
  for (const plan::Install& install : spec.installs)
    if (!install.subject.isBuilt())
      throw InputError(fmt::format("{} did not build: {}\n{}", install.subject.name,
                                   install.subject.buildError, install.subject.buildLog));
  const plan::Experiment experiment = farm.prepareHunt(spec);
  if (experiment.subjects.size() > 2)
    throw InputError(
        fmt::format("a hunt takes one subject or two, and this has {}; choose with --subject",
                    experiment.subjects.size()));
  std::vector<std::string> listed(farm.suite().subjects.size());
  std::ranges::transform(farm.suite().subjects, listed.begin(), &suite::SubjectSpec::name);
  const suite::Hunt& table = farm.suite().hunt.value();
  return hunt::search(hunt::headerOf(farm.suite(), experiment, hunt::findPasses(experiment, table)),
                      table, settings,
                      {.store = farm.store().path(),
                       .listedSubjects = listed,
                       .measure = [&](const hunt::Source& next,
                                      const hunt::Sink& take) { return farm.hunt(next, take); },
                       .now =
                           [] {
                             return std::chrono::duration<double>(
                                        std::chrono::steady_clock::now().time_since_epoch())
                                 .count();
                           },
                       .say = [&](const std::string& text) { farm.say(text); }});
}

int huntCommand(const HuntOptions& options, const std::vector<GivenOption>& given) {
  requireNotStored(options.output, options.store);
  requireNotInSuite(options.output, options.suite);
  // So that a folder that cannot be written is found before the budget is spent.
  if (const fs::path folder =
          fs::absolute(options.output.empty() ? "." : options.output).parent_path();
      !fs::is_directory(folder))
    throw InputError("-o: there is no folder " + folder.string());
  if (!options.cluster.empty())
    return submitJob(options, options.revisions, profileOf(options, options.cluster),
                     jobOf(options, "hunt", "--resume", given));
  return runJob(options, [&](farm::Farm& farm) {
    plan::ExperimentSpec spec{.selection = options.selection};
    if (!options.revisions.empty()) {
      const std::vector<git::Revision> revisions = resolveAll(farm.repository(), options.revisions);
      if (revisions.size() > 2)
        throw InputError(
            fmt::format("--rev: a hunt takes one revision or two, and not {}", revisions.size()));
      spec.installs = farm.build(revisions);
    }
    const hunt::Hunt hunt = huntOn(farm, spec, options.settings);
    emit(options.format == "json" ? report::huntJson(hunt)
         : options.format == "html"
             ? html::huntPage(hunt, options.store)
             : report::huntText(hunt, options.store,
                                styleFor(options.output, false, options.format)),
         options.output);
    return hunt.isComplete() ? Fine : Incomplete;
  });
}

void measureFinding(const gate::Question& question, const std::string& name) {
  const auto isCalled = [](const model::Subject& subject, const std::string& text) {
    return subject.name == text || (text.size() >= 4 && subject.commit.starts_with(text));
  };
  if (std::ranges::count(name, '@') != 2)
    return;
  const std::optional<hunt::Hunt> found = hunt::findHunt(
      question.store,
      [&](const hunt::Header& header) {
        return isCalled(header.subjects.front(), question.base) &&
               isCalled(header.subjects.back(), question.head) &&
               name.find('@' + header.language + ':') != std::string::npos &&
               (question.suite.empty() || question.suite == header.suite);
      },
      warn);
  if (!found)
    return;
  RunOptions job =
      jobOf({.suitePath = found->header.suitePath,
             .subjects = {found->header.subjects.front(), found->header.subjects.back()}},
            question.store);
  job.selection.only = {name};
  measureAgain(job, plan::Explain::Findings, farm::Reuse::Anything);
}

} // namespace irfarm::commands
