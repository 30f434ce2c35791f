#include "harness/lab/farm/farm.h"

#include "harness/base/support/text.h"
#include "harness/define/plan/programs.h"
#include "harness/judge/usual_noise.h"
#include "harness/lab/farm/builds.h"
#include "harness/lab/farm/coordinator.h"
#include "harness/lab/farm/hardware.h"
#include "harness/lab/farm/profiles.h"

#include <fmt/format.h>

namespace irfarm::farm {
namespace {

/// A round of builds starts again if a file that they read changes meanwhile.
constexpr int mostBuildAttempts = 3;

void learnUsualNoise(model::Run& planned, const store::Store& store,
                     const std::vector<measure::NodeShare>& ranks) {
  if (planned.subjects.size() < 2 || !fs::is_directory(store.path()))
    return;
  const auto isHere = [&](const model::Machine& machine) {
    return std::ranges::any_of(ranks,
                               [&](const auto& rank) { return rank.machine.key == machine.key; });
  };
  std::size_t left = stats::tuning::usualNoiseRuns;
  for (const store::Entry& entry : store.list(store::Extent::Outline)) {
    if (entry.run.header.suite != planned.header.suite || !entry.run.header.complete ||
        entry.run.subjects.size() < 2)
      continue;
    const std::optional<model::Run> run = store.load(entry);
    if ((run && std::ranges::all_of(run->machines, isHere) &&
         !judge::learnUsualNoise(planned, *run)) ||
        --left == 0)
      return;
  }
}

bool publish(store::OpenRun& open, const std::optional<std::string>& stopReason,
             Progress& progress) {
  const bool isOwnRun = open.run().header.purpose == model::Purpose::Run;
  if (stopReason && isOwnRun)
    progress.say(fmt::format("stopped early: {}. Continue with --resume", *stopReason));
  try {
    const fs::path path = open.publish(!stopReason);
    if (isOwnRun)
      progress.say("wrote " + path.string());
    return true;
  } catch (const std::exception& error) {
    progress.say(fmt::format("{}. The journal keeps the samples, and --resume publishes them",
                             error.what()));
    return false;
  }
}

} // namespace

plan::Install installOf(const git::Revision& revision, const build::Slot& slot) {
  const git::Commit& commit = revision.commit;
  return {{.name = revision.name,
           .commit = commit.hash,
           .title = validUtf8(commit.title),
           .author = validUtf8(commit.author),
           .date = commit.date,
           .depth = commit.depth,
           .buildKey = slot.key,
           .sources = commit.sources},
          slot.prefix};
}

Farm::Farm(suite::Suite suite, plan::Selection selection, const fs::path& storeFolder,
           RankPool& rankPool, Progress& progress, bool explains)
    : content(std::move(suite)), bounds(std::move(selection)), storeFolder(storeFolder),
      results(storeFolder, [&progress](const std::string& text) { progress.say(text); }),
      rankPool(rankPool), progress(progress), explains(explains) {
  setUpRanks(false);
}

void Farm::setUpRanks(bool wantsGpus) {
  ranks =
      rankPool.tellAll(Setup{secrets::addedVariables(), content.folder, content.build, wantsGpus});
}

std::size_t Farm::width() const { return Resources(ranks).width(); }

git::Repository& Farm::repository() {
  if (!ownRepository)
    ownRepository.emplace(build::openRepository(content)).leaveOut(storeFolder);
  return *ownRepository;
}

build::Builder& Farm::builder() { return ownBuilder ? *ownBuilder : ownBuilder.emplace(content); }

std::string Farm::keyOf(const git::Commit& commit) {
  // The first use of the builder checks the files that cached builds read, and the user should hear
  // of a change.
  if (const auto change = ownBuilder ? std::nullopt : builder().recheck())
    progress.say(*change + ", so earlier builds are not used");
  return builder().reserve(commit).key;
}

std::vector<build::Order> Farm::reserve(const std::vector<git::Revision>& revisions) {
  std::map<std::string, build::Slot> slots;
  std::vector<build::Order> orders;
  for (const auto& [name, commit] : revisions)
    if (!slots.contains(commit.hash)) {
      const build::Slot& slot = slots[commit.hash] = builder().reserve(commit);
      if (!builder().isBuilt(slot) && !unbuilt.contains(slot.key))
        orders.push_back(builder().orderFor(slot, commit.hash));
    }
  held = std::move(slots);
  return orders;
}

void Farm::buildAlike(const std::vector<git::Revision>& revisions) {
  std::optional<std::string> change = builder().recheck();
  for (int attempts = 0; attempts < mostBuildAttempts; ++attempts) {
    if (change)
      progress.say(*change + ", so earlier builds are not used");
    const std::vector<build::Order> orders = reserve(revisions);
    if (orders.empty())
      return;
    change = builder().recheckBeforeBuilding();
    if (change)
      continue;
    buildsStarted += orders.size();
    std::vector<build::Outcome> outcomes =
        buildAll(orders, builder().isIncremental(), ranks, rankPool, progress);
    for (std::size_t index = 0; index < orders.size(); ++index)
      if (!outcomes[index].error.empty())
        unbuilt[orders[index].key] = std::move(outcomes[index]);
    change = builder().recheck();
    if (!change)
      return;
  }
  rankPool.stopFor("the revisions cannot be built alike: " + change.value_or(""));
  rankPool.throwIfStopped();
}

std::vector<plan::Install> Farm::build(const std::vector<git::Revision>& revisions) {
  rankPool.throwIfStopped();
  // Finding out after hours of building would waste them.
  fs::create_directories(storeFolder);
  buildAlike(revisions);
  std::vector<plan::Install> installs;
  for (const git::Revision& revision : revisions) {
    plan::Install install = installOf(revision, held.at(revision.commit.hash));
    if (const auto failure = unbuilt.find(install.subject.buildKey); failure != unbuilt.end()) {
      install.subject.buildError = failure->second.error;
      install.subject.buildLog = validUtf8(failure->second.log);
    } else if (const auto missing = plan::findUninstalled(
                   plan::makeExperiment(content, plan::ExperimentSpec{bounds, {install}}))) {
      install.subject.buildError = "the build succeeded, but installed no program " + *missing;
    }
    installs.push_back(std::move(install));
  }
  return installs;
}

plan::Install Farm::copyOf(const plan::Install& original) {
  const std::string& commit = original.subject.commit;
  plan::Install install = original;
  install.subject.name += "-copy";
  install.prefix = (held[commit + "-copy"] = builder().copy(held.at(commit))).prefix;
  return install;
}

store::OpenRun Farm::open(model::Run& experiment, Reuse reuse) {
  if (reuse != Reuse::Nothing) {
    if (std::optional<store::OpenRun> open =
            results.resume(experiment.header.fingerprint, plan::hasSameFiles)) {
      progress.say(fmt::format("resuming run {}, which has {}", open->run().header.id,
                               countOf(open->run().samples.size(), "sample")));
      return std::move(*open);
    }
    if (experiment.header.purpose == model::Purpose::Run)
      progress.say("no unfinished run has this suite and these subjects, so a new one starts");
  }
  learnUsualNoise(experiment, results, ranks);
  return results.start(experiment);
}

Measured Farm::measure(plan::ExperimentSpec spec, Reuse reuse) {
  // `irfarm run` publishes even an empty run when it is stopped, so that it can be resumed.
  if (spec.purpose != model::Purpose::Run)
    rankPool.throwIfStopped();
  if (!spec.installs.empty())
    spec.repository = repository().folder();
  if (!hasSurveyedGpus && plan::mayUseGpus(plan::makeExperiment(content, spec))) {
    setUpRanks(true);
    hasSurveyedGpus = true;
  }
  plan::Experiment experiment = plan::makeExperiment(content, spec, hardwareOf(ranks));
  plan::recordBinaries(experiment);
  chooseInstruments(experiment, ranks);
  for (const std::string& note : experiment.notes)
    progress.say(note);

  ranks = rankPool.tellAll(experiment);
  std::vector<measure::NodeShare> usable = ranks;
  for (measure::NodeShare& rank : usable)
    if (experiment.needsCuda && rank.machine.gpu.empty())
      rank.gpus.clear();
  const Resources resources(std::move(usable));
  // Without room after a loss, the run stops early and a later job can finish it.
  if (!rankPool.hasLostAny())
    requireRoom(experiment, resources);
  if (reuse == Reuse::Anything)
    if (std::optional<model::Run> run =
            results.findComplete(experiment.run.header.fingerprint, [&](const model::Run& stored) {
              return plan::wouldMeasureTheSame(stored, experiment);
            }))
      return {std::move(*run)};

  store::OpenRun run = open(experiment.run, reuse);
  if (spec.purpose == model::Purpose::Run) {
    progress.say(fmt::format("run {}: {} on {}", run.run().header.id,
                             countOf(experiment.subjects.size(), "subject"),
                             countOf(rankPool.size(), "rank")));
    if (resources.width() < rankPool.size())
      progress.say(fmt::format("samples never share a core, so {} of the ranks measure at a time",
                               resources.width()));
  }
  const std::optional<std::string> stopReason =
      Coordinator(experiment, run, resources, rankPool, progress).sample();
  if (!stopReason && explains && spec.explain != plan::Explain::Nothing)
    takeProfiles(run, spec.explain, resources, rankPool, progress);
  const bool isPublished = publish(run, stopReason, progress);
  return {std::move(run).take(), isPublished};
}

model::Run Farm::measureWhole(plan::ExperimentSpec spec, Reuse reuse) {
  Measured measured = measure(std::move(spec), reuse);
  if (!measured.isPublished)
    rankPool.stopFor("a run could not be published");
  if (!measured.isPublished || !measured.run.header.complete)
    rankPool.throwIfStopped();
  return std::move(measured.run);
}

} // namespace irfarm::farm
