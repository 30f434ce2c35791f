#include "harness/bisect/farm_trials.h"

#include "harness/plan/programs.h"
#include "harness/plan/selection.h"

#include <algorithm>
#include <ranges>

namespace irfarm::bisect {

using record::Purpose;
using record::Run;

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
  for (const record::Case& item : run.cases)
    if (!item.startup)
      names.insert(plan::caseName(run.workloadOf(item).name, item.size, item.file));
  return names;
}

void narrow(judge::Comparison& comparison, const Run& wanted) {
  const std::set<std::string> cases = casesOf(wanted);
  for (std::vector<judge::Row>* rows : {&comparison.rows, &comparison.unjudged})
    std::erase_if(*rows, [&](const judge::Row& row) {
      return !cases.contains(plan::caseName(row.workload, row.size, row.file));
    });
  std::erase_if(comparison.scaling, [&](const judge::ScalingRow& row) {
    return std::ranges::none_of(wanted.cases, [&](const record::Case& item) {
      return item.startup && wanted.workloadOf(item).name == row.workload;
    });
  });
}

} // namespace

FarmTrials::FarmTrials(farm::Farm& farm, std::string variant, bool isFresh)
    : job(farm), subject(std::move(variant)), isFresh(isFresh) {
  if (!isFresh && fs::is_directory(farm.store().path()))
    stored = farm.store().list(store::Extent::Outline);
}

plan::Selection FarmTrials::selectionOf(const Request& request) const {
  return {subject.empty() ? std::vector<std::string>() : std::vector{subject}, job.selection().only,
          request.named};
}

std::optional<Trial> FarmTrials::recall(const git::Commit& base, const git::Commit& head,
                                        const Request& request) {
  // A build's own programs are matched by its key, so here they are made not to exist.
  const plan::Plan plan = plan::makePlan(
      job.suite(), plan::Recipe{selectionOf(request), {{{.name = "any"}, "/nonexistent"}}});
  const Run& wanted = plan.run;
  const std::set<std::string> cases = casesOf(wanted);
  const std::array keys{job.keyOf(base), job.keyOf(head)};
  const auto tryRun = [&](const Run& outline, auto load) -> std::optional<Trial> {
    const auto first = subjectIn(outline, keys[0], subject);
    const auto second = subjectIn(outline, keys[1], subject);
    // A build that failed may have been unlucky, and is tried again.
    if (!first || !second || std::min(*first, *second) != 0 ||
        !outline.subjects[std::max(*first, *second)].isBuilt() ||
        (outline.header.purpose == Purpose::Probe && request.purpose != Purpose::Probe))
      return std::nullopt;
    const std::shared_ptr<const Run> run = load();
    if (!run || !run->header.complete || run->header.suiteHash != wanted.header.suiteHash ||
        !std::ranges::includes(casesOf(*run), cases))
      return std::nullopt;
    Trial trial = trialOf(run, *first, *second);
    narrow(trial.comparison, wanted);
    if (request.accepts && !request.accepts(trial.comparison))
      return std::nullopt;
    return trial;
  };
  for (const auto& run : std::views::reverse(taken))
    if (std::optional<Trial> trial = tryRun(*run, [&] { return run; }))
      return trial;
  const double edited = plan::inputsWritten(plan);
  for (const store::Entry& entry : stored) {
    if (entry.run.header.started < edited)
      continue;
    if (std::optional<Trial> trial = tryRun(entry.run, [&] {
          std::optional<Run> run = job.store().load(entry);
          return run && plan::wouldMeasureTheSame(*run, plan)
                     ? std::make_shared<const Run>(std::move(*run))
                     : nullptr;
        }))
      return trial;
  }
  return std::nullopt;
}

std::vector<plan::Install> FarmTrials::build(const std::vector<git::Commit>& commits) {
  std::vector<git::Revision> revisions;
  revisions.reserve(commits.size());
  for (const git::Commit& commit : commits)
    revisions.push_back({git::shortHash(commit.hash), commit});
  return job.build(revisions);
}

std::shared_ptr<const Run> FarmTrials::measure(std::vector<plan::Install> installs,
                                               const Request& request) {
  const farm::Reuse reuse =
      isFresh || request.isFresh ? farm::Reuse::Nothing : farm::Reuse::Anything;
  return taken.emplace_back(std::make_shared<const Run>(job.measureWhole(
      {selectionOf(request), std::move(installs), request.purpose, request.focus}, reuse)));
}

std::vector<Trial> FarmTrials::compareAll(const git::Commit& base,
                                          const std::vector<git::Commit>& heads,
                                          const Request& request) {
  std::vector<Trial> trials(heads.size());
  std::vector<git::Commit> needed{base};
  for (std::size_t index = 0; index < heads.size(); ++index) {
    // A night keeps a run of its own, which marks its line in the history.
    if (!request.isFresh && request.purpose != Purpose::Night)
      trials[index] = recall(base, heads[index], request).value_or(Trial());
    if (!trials[index].run)
      needed.push_back(heads[index]);
  }
  if (needed.size() == 1)
    return trials;

  const std::shared_ptr<const Run> run = measure(build(needed), request);
  const auto placeOf = [&](const git::Commit& commit) {
    return static_cast<std::uint32_t>(
        std::ranges::find(run->subjects, commit.hash, &record::Subject::commit) -
        run->subjects.begin());
  };
  for (std::size_t index = 0; index < heads.size(); ++index)
    if (!trials[index].run)
      trials[index] = trialOf(run, placeOf(base), placeOf(heads[index]));
  return trials;
}

Trial FarmTrials::measureAlone(const git::Commit& commit, const Request& request) {
  return trialOf(measure(build({commit}), request), 0, 0);
}

Trial FarmTrials::compareCopies(const git::Commit& commit) {
  std::vector<plan::Install> installs = build({commit});
  installs.push_back(job.copyOf(installs.front()));
  return trialOf(measure(installs, {.purpose = Purpose::Control}), 0, 1);
}

std::size_t FarmTrials::width() const {
  // More probes at once save few rounds, and each costs a build. Builds in one folder take turns,
  // and then a wider search is only a longer one.
  constexpr std::size_t most = 15;
  return job.buildsInTurn() ? 1 : std::min(job.width(), most);
}

} // namespace irfarm::bisect
