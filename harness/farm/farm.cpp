#include "harness/farm/farm.h"

#include "harness/farm/builds.h"
#include "harness/farm/coordinator.h"
#include "harness/farm/methods.h"
#include "harness/plan/programs.h"
#include "harness/support/hash.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::farm {
namespace {

/// Each is given up if a file that the builds use changes meanwhile.
constexpr int mostBuildAttempts = 3;

bool publish(store::OpenRun& open, const std::optional<std::string>& stopReason,
             Progress& progress) {
  const bool isOwnRun = open.run().header.purpose == record::Purpose::Run;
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

Farm::Farm(suite::Suite suite, plan::Selection selection, const fs::path& storeFolder, Crew& crew,
           Progress& progress)
    : content(std::move(suite)), bounds(std::move(selection)), storeFolder(storeFolder),
      results(storeFolder, [&progress](const std::string& text) { progress.say(text); }),
      crew(crew), progress(progress), ranks(crew.greet(hashBytes(content.text))) {}

std::size_t Farm::width() const { return Resources(ranks).width(); }

git::Repository& Farm::repository() {
  if (!ownRepository)
    ownRepository.emplace(build::openRepository(content)).leaveOut(storeFolder);
  return *ownRepository;
}

build::Builder& Farm::builder() { return ownBuilder ? *ownBuilder : ownBuilder.emplace(content); }

std::string Farm::keyOf(const git::Commit& commit) {
  // So that the first look at the builds' files is not a silent one.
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
        buildAll(orders, builder().isIncremental(), ranks, crew, progress);
    for (std::size_t index = 0; index < orders.size(); ++index)
      if (!outcomes[index].error.empty())
        unbuilt[orders[index].key] = std::move(outcomes[index]);
    change = builder().recheck();
    if (!change)
      return;
  }
  crew.stopFor("the revisions cannot be built alike: " + change.value_or(""));
  crew.throwIfStopped();
}

std::vector<plan::Install> Farm::build(const std::vector<git::Revision>& revisions) {
  crew.throwIfStopped();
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
                   plan::makePlan(content, plan::Recipe{bounds, {install}}))) {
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

store::OpenRun Farm::open(const record::Run& plan, Reuse reuse) {
  if (reuse != Reuse::Nothing) {
    if (std::optional<store::OpenRun> open =
            results.resume(plan.header.fingerprint, plan::hasSameFiles)) {
      progress.say(fmt::format("resuming run {}, which has {}", open->run().header.id,
                               countOf(open->run().samples.size(), "sample")));
      return std::move(*open);
    }
    if (plan.header.purpose == record::Purpose::Run)
      progress.say("no unfinished run has this suite and these subjects, so a new one starts");
  }
  return results.start(plan);
}

Measured Farm::measure(plan::Recipe recipe, Reuse reuse) {
  // A run of its own is still opened and published, so that it can be resumed.
  if (recipe.purpose != record::Purpose::Run)
    crew.throwIfStopped();
  if (!recipe.installs.empty())
    recipe.repository = repository().folder();
  plan::Plan plan = plan::makePlan(content, recipe);
  for (std::uint32_t rank = 0; rank < crew.size(); ++rank)
    crew.send(rank, recipe);
  ranks = crew.greet(plan.run.header.fingerprint);

  std::vector<measure::Allowance> usable = ranks;
  chooseTargets(plan, usable, progress);
  const Resources resources(std::move(usable));
  // Without room after a loss, the run stops early and a later job can finish it.
  if (!crew.hasLostAny())
    requireRoom(plan, resources);
  plan::recordBinaries(plan);
  chooseCounters(plan.run, resources.allowances(), progress);
  if (reuse == Reuse::Anything)
    if (std::optional<record::Run> run =
            results.findComplete(plan.run.header.fingerprint, [&](const record::Run& stored) {
              return plan::wouldMeasureTheSame(stored, plan);
            }))
      return {std::move(*run)};

  store::OpenRun run = open(plan.run, reuse);
  if (recipe.purpose == record::Purpose::Run) {
    progress.say(fmt::format("run {}: {} on {}", run.run().header.id,
                             countOf(plan.suite.subjects.size(), "subject"),
                             countOf(crew.size(), "rank")));
    if (resources.width() < crew.size())
      progress.say(fmt::format("samples never share a core, so {} of the ranks measure at a time",
                               resources.width()));
  }
  const bool isPublished =
      publish(run, Coordinator(plan, run, resources, crew, progress).sample(), progress);
  return {std::move(run).take(), isPublished};
}

record::Run Farm::measureWhole(plan::Recipe recipe, Reuse reuse) {
  Measured measured = measure(std::move(recipe), reuse);
  if (!measured.isPublished)
    crew.stopFor("a run could not be published");
  if (!measured.isPublished || !measured.run.header.complete)
    crew.throwIfStopped();
  return std::move(measured.run);
}

} // namespace irfarm::farm
