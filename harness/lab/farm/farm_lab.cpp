#include "harness/lab/farm/farm_lab.h"

#include "harness/define/plan/programs.h"
#include "harness/define/plan/selection.h"
#include "harness/judge/totals.h"

#include <algorithm>
#include <ranges>

namespace irfarm::farm {

using model::Purpose;
using model::Run;

namespace {

std::optional<std::uint32_t> subjectIn(const Run& run, const std::string& key,
                                       const std::string& variant) {
  for (std::uint32_t index = 0; index < run.subjects.size(); ++index)
    if (run.subjects[index].buildKey == key && run.subjects[index].variant == variant)
      return index;
  return std::nullopt;
}

std::set<std::string> casesOf(const Run& run) {
  std::set<std::string> names;
  for (const model::Case& item : run.cases)
    if (!item.startup)
      names.insert(run.keyOf(item).name());
  return names;
}

void narrow(judge::Comparison& comparison, const Run& wanted) {
  const std::set<std::string> cases = casesOf(wanted);
  for (std::vector<judge::Row>* rows : {&comparison.rows, &comparison.unjudged})
    std::erase_if(*rows, [&](const judge::Row& row) { return !cases.contains(row.name()); });
  std::erase_if(comparison.scaling, [&](const judge::ScalingRow& row) {
    return std::ranges::none_of(wanted.cases, [&](const model::Case& item) {
      return item.startup && wanted.workloadOf(item).name == row.workload;
    });
  });
}

} // namespace

FarmLab::FarmLab(Farm& farm, std::string variant, bool isFresh)
    : source(farm), subject(std::move(variant)), isFresh(isFresh) {
  if (!isFresh && fs::is_directory(farm.store().path()))
    stored = farm.store().list(store::Extent::Outline);
}

plan::Selection FarmLab::selectionOf(const lab::Request& request) const {
  return {subject.empty() ? std::vector<std::string>() : std::vector{subject},
          source.selection().only,
          // An empty name is that of the whole suite.
          std::ranges::count(request.named, "") > 0 ? std::vector<std::string>() : request.named};
}

std::optional<lab::Trial> FarmLab::recall(const git::Commit& base, const git::Commit& head,
                                          const lab::Request& request) {
  // Built programs are matched by the build's key. With a prefix that does not exist, only the
  // other programs are compared by their hashes.
  const plan::Experiment experiment = plan::makeExperiment(
      source.suite(),
      plan::ExperimentSpec{selectionOf(request), {{{.name = "any"}, "/nonexistent"}}});
  const Run& wanted = experiment.run;
  const std::set<std::string> cases = casesOf(wanted);
  const std::array keys{source.keyOf(base), source.keyOf(head)};
  const auto tryRun = [&](const Run& outline, auto load) -> std::optional<lab::Trial> {
    const auto first = subjectIn(outline, keys[0], subject);
    const auto second = subjectIn(outline, keys[1], subject);
    // A run in which either commit did not build is no answer: the build is tried again.
    if (!first || !second || std::min(*first, *second) != 0 ||
        !outline.subjects[std::max(*first, *second)].isBuilt() ||
        (outline.header.purpose == Purpose::Probe && request.purpose != Purpose::Probe))
      return std::nullopt;
    const std::shared_ptr<const Run> run = load();
    if (!run || !run->header.complete || run->header.suiteHash != wanted.header.suiteHash ||
        !std::ranges::includes(casesOf(*run), cases))
      return std::nullopt;
    lab::Trial trial = lab::trialOf(run, *first, *second);
    narrow(trial.comparison, wanted);
    judge::addTotals(trial.comparison);
    if (request.accepts && !request.accepts(trial.comparison))
      return std::nullopt;
    return trial;
  };
  for (const auto& run : std::views::reverse(taken))
    if (std::optional<lab::Trial> trial = tryRun(*run, [&] { return run; }))
      return trial;
  const double edited = plan::inputsWritten(experiment);
  for (const store::Entry& entry : stored) {
    if (entry.run.header.started < edited)
      continue;
    if (std::optional<lab::Trial> trial = tryRun(entry.run, [&] {
          std::optional<Run> run = source.store().load(entry);
          return run && plan::wouldMeasureTheSame(*run, experiment)
                     ? std::make_shared<const Run>(std::move(*run))
                     : nullptr;
        }))
      return trial;
  }
  return std::nullopt;
}

std::shared_ptr<const Run> FarmLab::measure(const std::vector<git::Commit>& commits,
                                            const lab::Request& request) {
  plan::ExperimentSpec spec{.selection = selectionOf(request),
                            .purpose = request.purpose,
                            .focus = request.focus,
                            .maxSamples = request.maxSamples};
  // Of a search's many comparisons, only that of a commit with its parent is worth explaining.
  const bool isOneCommit =
      commits.size() == 2 && std::ranges::count(commits[1].parents, commits[0].hash) > 0;
  if (commits.empty() || request.purpose == Purpose::Night ||
      (request.purpose == Purpose::Confirm && isOneCommit))
    spec.explain = plan::Explain::Findings;
  // What a stopped job has of the suite's own subjects is still worth a report.
  if (commits.empty())
    return std::make_shared<const Run>(source.measure(spec, Reuse::Nothing).run);
  std::vector<git::Revision> revisions;
  revisions.reserve(commits.size());
  for (const git::Commit& commit : commits)
    revisions.push_back({git::shortHash(commit.hash), commit});
  spec.installs = source.build(revisions);
  if (request.purpose == Purpose::Control)
    spec.installs.push_back(source.copyOf(spec.installs.front()));
  return taken.emplace_back(std::make_shared<const Run>(source.measureWhole(
      std::move(spec), isFresh || request.isFresh ? Reuse::Nothing : Reuse::Anything)));
}

std::size_t FarmLab::width() const {
  // More probes at once save few rounds, and each costs a build. Builds in one folder take turns,
  // and then a wider search is only a longer one.
  constexpr std::size_t most = 15;
  return source.buildsInTurn() ? 1 : std::min(source.width(), most);
}

std::vector<std::unique_ptr<lab::Lab>> labsOf(Farm& farm, bool isFresh) {
  std::vector<std::unique_ptr<lab::Lab>> labs;
  for (const std::string& variant : plan::variantsOf(farm.suite(), farm.selection()))
    labs.push_back(std::make_unique<FarmLab>(farm, variant, isFresh));
  return labs;
}

} // namespace irfarm::farm
