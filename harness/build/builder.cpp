#include "harness/build/builder.h"

#include "harness/build/checkout.h"
#include "harness/build/mirror.h"
#include "harness/build/recipe.h"
#include "harness/git/command.h"
#include "harness/suite/variables.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <fmt/format.h>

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
    const std::scoped_lock lock(mutex);
    if (knownRecipe.empty())
      knownRecipe = describeRecipe(settings, suiteFolder);
    return knownRecipe;
  }

  std::string keyFor(const std::string& commit, const std::string& recipe) const {
    // An install may have its own path built in, so a cache that was moved is of no use.
    return keyOf(fmt::format("{}\n{}\n{}", commit, cache.folder().string(), recipe));
  }

  /// Revisions that were built differently would show a change that no commit made.
  void checkKey(const Order& order) const {
    const std::string actual = describeRecipe(settings, suiteFolder);
    if (keyFor(order.commit, actual) != order.key)
      throw InputError("the build's scripts or toolchain changed since the job began, or differ "
                       "between its nodes. On this rank they are:\n" +
                       std::string(trim(actual)));
  }

  Slot slot(const std::string& key) { return {key, cache.prefix(key), cache.pin(key)}; }

  void buildIn(const fs::path& work, const Order& order, const Steps& steps) {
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
               .inherited = git::neutralEnvironment()});
    checkInstall(prefix, work);
  }

  void buildIncrementally(const Order& order, const Steps& steps) {
    const std::string key = keyOf(fmt::format("incremental {} {} {}", origin.string(),
                                              suiteFolder.string(), shellJoin(settings.command)));
    const Claim turn = cache.claims().take(key, Purpose::Write, steps.cancelFd);
    const fs::path work = cache.incremental(key);
    const fs::path recipeFile = work / "recipe";
    if (tryReadFile(recipeFile) == recipe()) {
      fs::last_write_time(work, fs::file_time_type::clock::now());
      try {
        buildIn(work, order, steps);
        return;
      } catch (const BuildFailure& failure) {
        if (failure.timedOut || isDiskFull(cache.folder(), steps.logTail()))
          throw;
        steps.note(fmt::format("the incremental build {}; trying from clean", failure.what()));
      }
      removeTree(cache.prefix(order.key));
      fs::create_directory(cache.prefix(order.key));
    }
    // The recipe first, so that a folder half removed is not taken for sound.
    fs::remove(recipeFile);
    removeTree(work);
    fs::create_directories(work);
    writeFile(recipeFile, recipe());
    buildIn(work, order, steps);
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

private:
  fs::path suiteFolder;
  std::mutex mutex;
  std::string knownRecipe;
};

git::Repository openRepository(const suite::Suite& suite) {
  const suite::Build& settings = settingsOf(suite);
  if (!isUrl(settings.repo) || fs::exists(suite.folder / settings.repo)) {
    git::Repository repository(suite.folder / settings.repo);
    repository.leaveOut(Cache::folderFor(settings));
    return repository;
  }
  Cache cache(settings);
  git::Repository mirror(mirrorOf(settings.repo, cache, [&](Process clone) {
    clone.timeoutSeconds = settings.timeoutSeconds;
    if (const ProcessResult result = runProcess(clone); !result.succeeded())
      throw InputError("cannot clone the repo of [build]: " + git::reasonOf(result));
  }));
  mirror.fetchOnDemand();
  return mirror;
}

Builder::Builder(const suite::Suite& suite) : state(std::make_shared<State>(suite)) {}

Slot Builder::reserve(const git::Commit& commit) {
  return state->slot(state->keyFor(commit.hash, state->recipe()));
}

bool Builder::isBuilt(const Slot& slot) const { return state->cache.marker(slot.key).has_value(); }

bool Builder::isIncremental() const { return state->settings.isIncremental; }

fs::path Builder::logFile(const std::string& key) const { return state->cache.log(key); }

Outcome Builder::build(const Order& order, launcher::Launcher& launcher, int cancelFd) {
  Cache& cache = state->cache;
  const Claim writing = cache.claims().take(order.key, Purpose::Write, cancelFd);
  if (cache.marker(order.key))
    return {.wasCached = true};

  cache.begin(order.key);
  const Steps steps{launcher, order.cores, cache.log(order.key), state->settings.timeoutSeconds,
                    cancelFd};
  steps.note("checking out " + order.commit);
  Outcome outcome;
  try {
    state->checkKey(order);
    if (isIncremental())
      state->buildIncrementally(order, steps);
    else
      state->buildIn(cache.work(order.key), order, steps);
    cache.publish(order.key);
  } catch (const BuildFailure& failure) {
    outcome = {.error = failure.what(), .log = steps.logTail()};
    const bool wasFull = isDiskFull(cache.folder(), outcome.log);
    cache.discard(order.key);
    // That is no commit's fault, and a bisection must not skip commits over it.
    if (wasFull)
      throw std::runtime_error("a build ran out of disk space; see " + steps.log.string());
  } catch (const InputError&) {
    // A batch system's signal may have reached one of git's short commands before us.
    launcher::throwIfCancelled(cancelFd, signalDelayMilliseconds);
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
  const Claim writing = cache.claims().take(slot.key, Purpose::Write);
  if (!isBuilt(slot)) {
    cache.begin(slot.key);
    copyTree(original.prefix, slot.prefix);
    cache.publish(slot.key);
    state->evict();
  }
  return slot;
}

} // namespace irfarm::build
