#include "harness/lab/measure/sampler.h"

#include "harness/base/support/text.h"
#include "harness/lab/measure/core_claim.h"
#include "harness/lab/measure/profiling.h"

#include <algorithm>
#include <chrono>
#include <fmt/format.h>

namespace irfarm::measure {

using namespace model;

namespace {

/// After this long, rank 0 hears that the task is still to do, and so that the rank is alive.
constexpr double corePatienceSeconds = 20;

/// A job that is suspended more often than this in one pair is being given time slices.
constexpr int mostSuspensions = 3;

/// Watching can itself make a subject fail, as when it needs set-user-ID.
constexpr int mostWatchedAttempts = 2;

/// Failures in a row after which a side is believed to be broken. A timeout costs more to repeat.
int failuresToBelieve(Status status) { return status == Status::Timeout ? 3 : 5; }

/// A suspended sample's wall times include the pause. Its CPU times still hold.
void dropWallTimes(Sample& sample) {
  sample.totals[metrics::wall] = sample.totals[metrics::blocked] = absent;
  std::erase_if(sample.readings,
                [](const Reading& reading) { return reading.series->metric == metrics::wall; });
}

/// For a report: within the working folder if it is there, and of a bounded length.
std::string labelOf(const fs::path& file, const fs::path& folder) {
  constexpr std::size_t mostBytes = 120;
  const std::string text = isWithin(file, folder) ? file.lexically_relative(folder) : file;
  return validUtf8(text.size() > mostBytes ? "…" + text.substr(text.size() - mostBytes) : text);
}

} // namespace

bool Sampler::failNewErrors(Sample& sample, bool isPersistent) {
  bool hasNew = false;
  for (const Reading& reading : sample.readings)
    if (const std::tuple key(sample.caseIndex, sample.subject, reading.series);
        reading.series->metric == metrics::error && !knownErrors.contains(key)) {
      hasNew = true;
      if (isPersistent)
        knownErrors.insert(key);
    }
  if (hasNew && !isPersistent && !hasFailed(sample)) {
    sample.status = Status::Failed;
    sample.failure.message.insert(0, "reported an error in ");
    std::ranges::replace(sample.failure.message, '\n', ';');
  }
  return hasNew;
}

void Sampler::cacheAlike(const std::vector<Binary>& news, std::uint32_t head) {
  for (const Binary& binary : news)
    if (std::error_code ignored; binary.role != Role::Read)
      loaded[binary.subject].insert(fs::canonical(binary.path, ignored));
  if (head != 0)
    pageCache.makeAlike(loaded[0], loaded[head]);
}

bool Sampler::takeRound(PairRunner& runner, const Task& task, std::uint32_t round,
                        TaskResult& result) {
  const bool isFreeDuet =
      task.mode == Mode::Duet && experiment.run.workloadOf(task.track).pairing == Pairing::Auto;
  const bool isFirst = round == 0 && !isFreeDuet && task.mode != Mode::Multicore;
  std::vector<Sample> retried;
  FileUsage fileUsage;
  std::array<int, 2> inARow{};
  for (int attempts = 0, suspensions = 0;;) {
    const bool watches = isFirst && attempts < mostWatchedAttempts && fileUsage.sharedFile.empty();
    Attempt attempt = runner.run(round, watches);
    if (attempt.wasSuspended && suspensions++ < mostSuspensions)
      continue;
    ++attempts;
    if (watches) {
      fileUsage = std::move(attempt.fileUsage);
      const auto used =
          fileUsage.writes == Writes::Unwatched ? runner.linkedLibraries() : fileUsage.binaries;
      // Before hashing, which would disturb another rank that is caching the same file anew.
      cacheAlike(used, task.track.head);
      std::ranges::move(programs.learn(used), std::back_inserter(result.binaries));
      // The bundled tools write only where they are told to.
      if (fileUsage.writes == Writes::Unwatched &&
          !experiment.run.workloadOf(task.track).hasCompileStep)
        fileUsage.writes = Writes::Unknown;
      if ((!fileUsage.sharedFile.empty() || fileUsage.writes == Writes::Unknown) &&
          runner.separateSides())
        continue;
    }

    bool isBelieved = true;
    for (std::size_t side = 0; side < attempt.samples.size(); ++side) {
      Sample& sample = attempt.samples[side];
      if (attempt.wasSuspended)
        dropWallTimes(sample);
      // A benchmark that reports an error on every attempt has failed, and is not flaky.
      const bool isPersistent = inARow[side] + 1 >= failuresToBelieve(Status::Failed);
      if (failNewErrors(sample, isPersistent) && isPersistent)
        retried.clear();
      inARow[side] = hasFailed(sample) ? inARow[side] + 1 : 0;
      isBelieved &= !hasFailed(sample) || inARow[side] >= failuresToBelieve(sample.status);
    }
    const bool failed = std::ranges::any_of(attempt.samples, hasFailed);
    const bool isLast = isBelieved || attempts == mostAttempts;
    if (!isLast || (failed && isFreeDuet)) {
      for (Sample& sample : attempt.samples)
        sample.isRetried = true;
      if (!watches)
        std::ranges::move(attempt.samples, std::back_inserter(retried));
      // The other side may have caused it, so the case goes on with solo pairs.
      if (!isFreeDuet)
        continue;
      attempt.samples.clear();
    }

    for (Sample& sample : attempt.samples) {
      sample.writes = fileUsage.writes;
      sample.sharedFile = labelOf(fileUsage.sharedFile, experiment.folder);
      if (task.offersCores && attempt.usedSeveralCores && !failed)
        sample.mode = Mode::Multicore;
    }
    for (std::vector<Sample>* samples : {&retried, &attempt.samples})
      std::ranges::move(*samples, std::back_inserter(result.samples));
    return !failed;
  }
}

Profiles Sampler::takeProfiles(PairRunner& runner, const Task& task, const Input& input) {
  for (std::uint32_t done = 0; done < task.rounds; ++done)
    for (const Sample& sample : runner.run(task.firstRound + done, false).samples)
      if (hasFailed(sample))
        throw std::runtime_error(fmt::format("under the profiler it {}: {}", sample.failure.message,
                                             split(trim(sample.failure.errorTail), '\n').back()));
  Profiles profiles;
  for (const std::uint32_t subject : std::set{0U, task.track.head})
    profiles.add(collectProfiles(workspace, task, input, subject));
  return profiles;
}

TaskResult Sampler::run(Task task) {
  TaskResult result;
  try {
    for (const Binary& program : task.programs)
      programs.expect(program, task.runStarted);
    const CoreClaim claim(nodeShare, task.cores, workspace.cancellation(), corePatienceSeconds);
    if (claim.cores().empty())
      return {.foundCoresTaken = true};
    task.cores = claim.cores();
    // So that making the input disturbs no other rank's sample.
    pinThread(task.cores);
    cacheAlike(task.programs, task.track.head);
    Input& input = inputs.get(task);
    PairRunner runner(experiment, workspace, preparation, task, input);
    if (std::optional<Sample> failed = runner.prepare(pageCache))
      result.samples.push_back(std::move(*failed));
    else if (task.profileHertz > 0)
      result.profiles = takeProfiles(runner, task, input);
    const auto started = std::chrono::steady_clock::now();
    bool goesOn = result.samples.empty() && task.profileHertz == 0;
    for (std::uint32_t done = 0; done < task.rounds && goesOn; ++done) {
      goesOn = takeRound(runner, task, task.firstRound + done, result);
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
      result.samplingSeconds = elapsed.count();
    }
  } catch (const std::exception& error) {
    result.fault = error.what();
  }
  try {
    if (const fs::path changed = programs.findChanged(); !changed.empty())
      return {.fault = changed.string() + " changed during the run, so its old and new samples "
                                          "would not be of one subject"};
  } catch (const std::exception& error) {
    return {.fault = error.what()};
  }
  return result;
}

} // namespace irfarm::measure
