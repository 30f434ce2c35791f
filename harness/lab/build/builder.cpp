#include "harness/lab/build/builder.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/variables.h"
#include "harness/lab/build/build_inputs.h"
#include "harness/lab/build/checkout.h"
#include "harness/lab/build/mirror.h"
#include "harness/lab/build/recipe.h"
#include "harness/lab/git/command.h"
#include "harness/model/run.h"

#include <fmt/format.h>
#include <sched.h>

namespace irfarm::build {
namespace {

constexpr int signalDelayMilliseconds = 500;

const suite::Build& settingsOf(const suite::Suite& suite) {
  if (!suite.build)
    throw InputError(
        fmt::format("{} has no [build], which says how to build a revision", suite.path.string()));
  return *suite.build;
}

/// Throws BuildFailure for an install that would not outlast the folders it was built in.
void checkInstall(const fs::path& prefix, const fs::path& work) {
  if (!fs::is_directory(prefix) || fs::is_empty(prefix))
    throw BuildFailure("succeeded, but installed nothing into {prefix}");
  const std::string temporary = fs::canonical(work) / "";
  const auto check = [&](const fs::directory_entry& entry) {
    if (std::error_code broken;
        entry.is_symlink() && fs::canonical(entry, broken).string().starts_with(temporary))
      throw BuildFailure(fmt::format("installed {} as a link into {{source}} or {{build_dir}}, "
                                     "which do not last; copy it instead",
                                     printable(entry.path().filename().string())));
  };
  check(fs::directory_entry(prefix));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(prefix))
    check(entry);
}

bool isDiskFull(const fs::path& cache, std::string_view log) {
  constexpr std::uintmax_t leastFreeBytes = 1 << 20;
  const fs::space_info space = fs::space(cache);
  return (space.capacity > 0 && space.available < leastFreeBytes) ||
         log.find("No space left on device") != std::string::npos ||
         log.find("Disk quota exceeded") != std::string::npos;
}

bool gainsRights(const launcher::Access& access) {
  std::error_code ignored;
  return access.use == launcher::Use::Executed &&
         (fs::status(access.path, ignored).permissions() & fs::perms::set_uid) != fs::perms::none;
}

Environment environmentIn(const Order& order) {
  Environment environment;
  for (const std::string& entry : order.environment)
    environment.emplace(entry.substr(0, entry.find('=')), entry.substr(entry.find('=') + 1));
  return environment;
}

void copyTree(const fs::path& from, const fs::path& to) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    const fs::path target = to / entry.path().lexically_relative(from);
    if (entry.is_symlink())
      fs::copy_symlink(entry, target);
    else if (entry.is_directory())
      fs::create_directory(target);
    else if (entry.is_regular_file())
      fs::copy_file(entry, target);
  }
}

} // namespace

class Builder::State {
public:
  explicit State(const suite::Suite& suite)
      : settings(settingsOf(suite)), origin(openRepository(suite).folder()), cache(settings),
        suiteFolder(suite.folder) {}

  /// On first use, since it runs the compilers, and most ranks never need it.
  const std::string& recipe() {
    if (knownRecipe.empty())
      knownRecipe = describeRecipe(settings, suiteFolder, environment);
    return knownRecipe;
  }

  BuildInputs buildInputsOf(const std::string& recipe) {
    // Git's objects and compilers' caches change all the time, and are known by content.
    std::vector<fs::path> passedOver{origin / git::ask(origin, {"rev-parse", "--git-common-dir"})};
    const auto add = [&](const char* variable, const fs::path& below) {
      if (const char* folder = std::getenv(variable);
          folder && *folder == '/' && !isWithin(suiteFolder, fs::path(folder) / below))
        passedOver.push_back(fs::path(folder) / below);
    };
    for (const char* tool : {"ccache", "sccache", "clang", "go-build", "zig", "pip", "uv"}) {
      add("HOME", fs::path(".cache") / tool);
      add("XDG_CACHE_HOME", tool);
    }
    add("HOME", ".ccache");
    add("CCACHE_DIR", "");
    if (const auto own = settings.env.find("CCACHE_DIR"); own != settings.env.end())
      passedOver.emplace_back(own->second);
    return {cache, recipe, std::move(passedOver)};
  }

  std::string keyFor(const std::string& commit, const std::string& recipe,
                     const std::string& generationName) const {
    // An install may have its own path built in, so a cache that was moved is of no use.
    return keyOf(
        fmt::format("{}\n{}\n{}\n{}", commit, cache.folder().string(), generationName, recipe));
  }

  /// Revisions that were built differently would show a change that no commit made.
  std::string checkedRecipe(const Order& order) const {
    std::string actual = describeRecipe(settings, suiteFolder, environmentIn(order));
    if (keyFor(order.commit, actual, order.generation) == order.key)
      return actual;
    std::string tools;
    for (const std::string& line : git::records(actual))
      tools += line.starts_with("variable ") ? "" : '\n' + line;
    throw InputError("the build's scripts or toolchain changed since the job began, or differ "
                     "between its nodes. On this rank they are:" +
                     tools);
  }

  Slot slot(const std::string& key) { return {key, cache.prefix(key), cache.pin(key)}; }

  void buildIn(const fs::path& work, const Order& order, const CommandRunner& steps, Trace& trace) {
    const fs::path prefix = cache.prefix(order.key);
    checkOut(origin, order.commit, work / "source", cache, steps);
    fs::create_directories(work / "build");
    const suite::Command command =
        suite::expand(settings.command, {{"source", {{work / "source"}}},
                                         {"build_dir", {{work / "build"}}},
                                         {"prefix", {{prefix}}},
                                         {"jobs", {{std::to_string(steps.cores.size())}}},
                                         {"suite_dir", {{suiteFolder}}}});
    steps.note(fmt::format("building {}: {}", order.commit, shellJoin(command)));
    steps.run({.arguments = command,
               .folder = work / "source",
               .environment = settings.env,
               .inherited = environmentWith(environmentIn(order))},
              "", trace.isWhole ? &trace : nullptr);
    checkInstall(prefix, work);
    // What it downloaded may differ next time, unless `toolchain` says which version that is.
    if (settings.toolchain.empty() &&
        std::ranges::count(trace.accesses, launcher::Use::Connected, &launcher::Access::use) > 0)
      trace.isWhole = false;
  }

  void buildFromClean(const fs::path& work, const Order& order, const CommandRunner& steps,
                      Trace& trace) {
    const auto clean = [&] {
      for (const fs::path& folder : {work / "source", work / "build", cache.prefix(order.key)})
        if (fs::exists(folder))
          removeTree(folder);
      fs::create_directory(cache.prefix(order.key));
    };
    try {
      clean();
      buildIn(work, order, steps, trace);
    } catch (const BuildFailure& failure) {
      if (failure.timedOut || !trace.isWhole || std::ranges::none_of(trace.accesses, gainsRights))
        throw;
      steps.note("a watched build cannot use set-user-ID programs; trying without the watch");
      trace.isWhole = false;
      clean();
      buildIn(work, order, steps, trace);
    }
  }

  /// `kind` stands for the recipe and its conditions.
  void buildIncrementally(const Order& order, const std::string& kind, const CommandRunner& steps,
                          Trace& trace) {
    const std::string key = keyOf(fmt::format("incremental {} {} {}", origin.string(),
                                              suiteFolder.string(), shellJoin(settings.command)));
    const Claim turn = cache.claims().take(key, ClaimPurpose::Write, steps.cancelFd);
    const fs::path work = cache.incremental(key);
    const fs::path kindFile = work / "recipe";
    if (tryReadFile(kindFile) == kind) {
      fs::last_write_time(work, fs::file_time_type::clock::now());
      try {
        buildIn(work, order, steps, trace);
        return;
      } catch (const BuildFailure& failure) {
        if (failure.timedOut || isDiskFull(cache.folder(), steps.logTail()))
          throw;
        steps.note(fmt::format("the incremental build {}; trying from clean", failure.what()));
      }
    }
    // That file first, so that a folder half removed is not taken for sound.
    fs::remove(kindFile);
    removeTree(work);
    fs::create_directories(work);
    writeFile(kindFile, kind);
    buildFromClean(work, order, steps, trace);
  }

  /// Takes `next` as the generation, and says why if that is another one.
  std::optional<std::string> moveTo(BuildInputs::Generation next) {
    const bool isNew =
        !next.news.empty() || (!generation.name.empty() && next.name != generation.name);
    const std::string why =
        next.news.empty() ? "another job found the build's files changed" : next.news;
    if (!next.news.empty())
      ownGeneration = next.name;
    generation = std::move(next);
    return isNew ? std::optional(why) : std::nullopt;
  }

  /// A cache that stays too large is no reason to lose a build.
  void evict() {
    try {
      cache.evict();
    } catch (const std::system_error& error) {
      fmt::print(stderr, "warning: cannot trim the build cache: {}\n", error.what());
    }
  }

  suite::Build settings;
  fs::path origin;
  Cache cache;
  Environment environment = lastingEnvironment();
  BuildInputs::Generation generation;
  std::string ownGeneration; ///< One that this job began, or was the first to build in.

private:
  fs::path suiteFolder;
  std::string knownRecipe;
};

git::Repository openRepository(const suite::Suite& suite) {
  const suite::Build& settings = settingsOf(suite);
  if (!isUrl(settings.repo) || fs::exists(suite.folder / settings.repo)) {
    git::Repository repository(suite.folder / settings.repo);
    const Cache cache(settings);
    repository.leaveOut(cache.folder());
    repository.keepUncommittedIn(cache.uncommitted());
    return repository;
  }
  Cache cache(settings);
  git::Repository mirror(mirrorOf(settings.repo, cache, [&](Process clone) {
    clone.timeoutSeconds = settings.timeoutSeconds;
    if (const ProcessResult result = runProcess(clone); !result.succeeded())
      throw InputError("cannot clone the repo of [build]: " + git::reasonOf(result));
  }));
  if (settings.fetches)
    mirror.fetchOnDemand();
  return mirror;
}

Builder::Builder(const suite::Suite& suite) : state(std::make_shared<State>(suite)) {}

Slot Builder::reserve(const git::Commit& commit) {
  if (state->generation.name.empty())
    recheck();
  return state->slot(state->keyFor(commit.hash, state->recipe(), state->generation.name));
}

Order Builder::orderFor(const Slot& slot, const std::string& commit) const {
  return {slot.key, commit, {}, state->generation.name, listEnvironment(state->environment, {})};
}

std::optional<std::string> Builder::recheck() {
  // Unwatched builds are alike only within one job, whatever other jobs do meanwhile.
  if (!state->generation.isWatched && state->generation.name == state->ownGeneration)
    return std::nullopt;
  return state->moveTo(state->buildInputsOf(state->recipe()).current());
}

std::optional<std::string> Builder::recheckBeforeBuilding() {
  if (!state->generation.isWatched && state->generation.name != state->ownGeneration)
    return state->moveTo(state->buildInputsOf(state->recipe())
                             .renew("earlier builds used the network, or could not be watched"));
  state->ownGeneration = state->generation.name;
  return std::nullopt;
}

void Builder::prefetch(const std::vector<std::string>& commits) {
  const TempFolder scratch;
  launcher::Launcher launcher(launcher::installedLauncher(), scratch.path());
  const CommandRunner steps{launcher,
                            {static_cast<std::uint32_t>(::sched_getcpu())},
                            scratch.path() / "log",
                            state->settings.timeoutSeconds,
                            -1};
  build::prefetch(git::Repository(state->origin), commits, state->cache, steps);
}

bool Builder::isBuilt(const Slot& slot) const { return state->cache.marker(slot.key).has_value(); }

bool Builder::isIncremental() const { return state->settings.isIncremental; }

fs::path Builder::logFile(const std::string& key) const { return state->cache.log(key); }

Outcome Builder::build(const Order& order, launcher::Launcher& launcher, int cancelFd) {
  Cache& cache = state->cache;
  const Claim writing = cache.claims().take(order.key, ClaimPurpose::Write, cancelFd);
  if (cache.marker(order.key))
    return {.wasCached = true};

  cache.begin(order.key);
  const CommandRunner steps{launcher, order.cores, cache.log(order.key),
                            state->settings.timeoutSeconds, cancelFd};
  steps.note("checking out " + order.commit);
  Outcome outcome;
  Trace trace{.started = model::secondsSince1970()};
  std::string recipe;
  try {
    recipe = state->checkedRecipe(order);
    writeFile(cache.entry(order.key) / "recipe", recipe);
    if (isIncremental())
      state->buildIncrementally(order, keyOf(recipe + order.generation), steps, trace);
    else
      state->buildFromClean(cache.work(order.key), order, steps, trace);
    steps.maskLog();
    state->buildInputsOf(recipe).learn(order.generation, trace);
    cache.publish(order.key);
  } catch (const BuildFailure& failure) {
    steps.maskLog();
    // What it did compile stays in an incremental folder.
    if (isIncremental())
      state->buildInputsOf(recipe).learn(order.generation, trace);
    outcome = {.error = failure.what(), .log = steps.logTail()};
    const bool wasFull = isDiskFull(cache.folder(), outcome.log);
    cache.discard(order.key);
    // That is no commit's fault, and a bisection must not skip commits over it.
    if (wasFull)
      throw std::runtime_error("a build ran out of disk space; see " + steps.log.string());
  } catch (const Interrupted&) {
    steps.maskLog();
    throw;
  } catch (const InputError&) {
    // A batch system's signal may have reached one of git's short commands before us.
    irfarm::throwIfCancelled(cancelFd, signalDelayMilliseconds);
    throw;
  }
  state->evict();
  return outcome;
}

Slot Builder::copy(const Slot& original) {
  Cache& cache = state->cache;
  const std::optional<std::string> marker = cache.marker(original.key);
  if (!marker)
    throw std::logic_error("only a slot that is built can be copied");
  // With the marker in its key, a copy never stands for an original that was since built again.
  Slot slot = state->slot(keyOf(fmt::format("copy {} {}", original.key, *marker)));
  const Claim writing = cache.claims().take(slot.key, ClaimPurpose::Write);
  if (!isBuilt(slot)) {
    cache.begin(slot.key);
    copyTree(original.prefix, slot.prefix);
    cache.publish(slot.key);
    state->evict();
  }
  return slot;
}

} // namespace irfarm::build
