#include "harness/measure/pair_runner.h"

#include "harness/judge/method.h"
#include "harness/measure/readings.h"
#include "harness/measure/reproduce.h"
#include "harness/support/random.h"
#include "harness/support/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <unistd.h>

namespace irfarm::measure {

using namespace record;

namespace {

/// A sample that fills the disk is to blame if it wrote more than this, and this many times its
/// input.
constexpr std::uintmax_t floodBytes = 64 << 20;
constexpr std::uintmax_t floodRatio = 100;

/// Two sides of this share of the L2 cache each still leave it a third for all else.
constexpr double cacheShare = 1.0 / 3;

/// How often untimed work is tried before its failure is believed.
constexpr int groundworkAttempts = 4;

/// A lane's folder is dated back to this before a sample, to see whether anything was made in it.
constexpr fs::file_time_type longAgo = fs::file_time_type() - std::chrono::years(170);

bool hasFailed(const Sample& sample) { return sample.status != Status::Ok; }

[[noreturn]] void throwDiskFull(const Workbench& bench) {
  throw std::system_error(ENOSPC, std::generic_category(),
                          "cannot write in " + bench.scratch().parent_path().string());
}

void keepModule(const plan::Job& job) {
  // If there is none, running it will say so.
  std::error_code ignored;
  fs::rename(job.output(), job.module, ignored);
}

void addAccesses(Trace& trace, const Workbench::Lane& lane) {
  std::ranges::move(lane.launcher.accesses(), std::back_inserter(trace.accesses));
}

} // namespace

PairRunner::PairRunner(const plan::Plan& plan, Workbench& bench, Groundwork& groundwork,
                       const Task& task, Input& input)
    : plan(plan), bench(bench), groundwork(groundwork), task(task), input(input),
      workload(plan.workloadOf(task.track.caseIndex)), step(task.track.step) {}

std::optional<Sample> PairRunner::prepare(PageCache& pageCache) {
  std::vector subjects = task.track.head == 0 ? std::vector{0U} : std::vector{0U, task.track.head};
  for (Side& side : sidesOf(subjects)) {
    std::optional<Setback> setback = input.setback;
    for (int count = 0; !input.setback && count < groundworkAttempts; ++count)
      if (setback = layGroundwork(side); !setback || setback->status == Status::Timeout)
        break;
    if (setback && bench.isFull())
      throwDiskFull(bench);
    if (setback) {
      Sample sample = blankSample(side, task.firstRound);
      fail(sample, side, *setback);
      return sample;
    }
  }
  for (Sides& order : orders) {
    order = sidesOf(subjects);
    std::ranges::reverse(subjects);
  }
  if (task.sharesFiles)
    separateSides();
  if (task.track.head != 0)
    pageCache.makeAlike(orders[0].front().launch, orders[0].back().launch);
  for (const Side& side : orders[0])
    warmUp(side);
  wantsCopies = !task.cachegrind && FreshCopies::areWanted(workload.measure.threshold, programs());
  return std::nullopt;
}

PairRunner::Sides PairRunner::sidesOf(const std::vector<std::uint32_t>& subjects) const {
  Sides sides;
  for (const std::uint32_t subject : subjects) {
    Workbench::Lane& lane = bench.lane(sides.size());
    const auto header = headers.find(subject);
    const plan::Job job{.caseIndex = task.track.caseIndex,
                        .shard = task.shard,
                        .subject = subject,
                        .input = input.path,
                        .folder = lane.folder,
                        .module = input.module(subject),
                        .reference = input.reference.value_or(generate::Reference()),
                        .runTarget = task.runTarget,
                        .workdir =
                            workload.keepsWorkdir ? input.workdir(subject) : lane.folder / "work",
                        .header = header == headers.end() ? fs::path() : header->second,
                        .cores = static_cast<std::uint32_t>(task.cores.size())};
    launcher::Launch launch = launchOf(plan::measuredCommand(plan, job, step), job);
    launch.limits.sharesCore = task.mode == Mode::Duet;
    launch.extras.countsThreads = task.offersCores;
    if (reportsOnOutput(workload))
      launch.outputFile = job.metrics();
    sides.push_back({&lane, job, std::move(launch)});
  }
  if (sides.size() == 2)
    padAlike(sides[0].launch.environment, sides[1].launch.environment);
  return sides;
}

launcher::Launch PairRunner::launchOf(plan::Invocation invocation, const plan::Job& job) const {
  if (task.cachegrind)
    wrapInCachegrind(invocation, job.folder);
  launcher::Launch launch = bench.prepare(invocation, task, workload.measure);
  launch.limits.seconds *= task.cachegrind ? cachegrindSlowdown : 1;
  launch.extras.hidesDebugInfo = task.cachegrind;
  return launch;
}

std::optional<Setback> PairRunner::layGroundwork(Side& side) {
  std::optional<Setback> setback = groundwork.precompile(side.job, *side.lane, task);
  headers[side.job.subject] = side.job.header;
  if (!setback)
    setback = groundwork.assemble(side.job, *side.lane, task);
  return setback ? setback : ensureModule(side);
}

std::optional<Setback> PairRunner::ensureModule(const Side& side) {
  if (step != Step::Run || fs::exists(side.job.module))
    return std::nullopt;
  // For valgrind's processor, which lacks AVX-512, if that is where it will run.
  auto setback =
      bench.runUntimed(*side.lane, launchOf(plan::moduleCommand(plan, side.job), side.job));
  if (setback)
    setback->failure.message.insert(0, "did not compile it: the compiler ");
  else
    keepModule(side.job);
  side.lane->clear();
  return setback;
}

void PairRunner::warmUp(const Side& side) {
  if (!input.warmedUp.emplace(step, side.job.subject).second)
    return;
  // A failure here will show again in the sample.
  bool failed = false;
  for (std::uint32_t done = 0; done < workload.warmup && !failed; ++done) {
    failed = setUp(side, nullptr) || bench.runUntimed(*side.lane, side.launch);
    side.lane->clear();
  }
}

bool PairRunner::separateSides() {
  return task.mode != Mode::Duet && workload.prepare.empty() &&
         !std::exchange(separatesSides, true);
}

std::array<fs::path, 2> PairRunner::programs() const {
  return {orders[0].front().launch.program, orders[0].back().launch.program};
}

std::optional<PairRunner::Sides> PairRunner::onFreshCopies(const Sides& originals) {
  if (!wantsCopies)
    return std::nullopt;
  try {
    if (!copies)
      copies.emplace(programs(), bench.scratch());
    copies->renew(lastCpuSeconds);
  } catch (const std::system_error&) {
    wantsCopies = false;
    return std::nullopt;
  }
  Sides sides = originals;
  for (Side& side : sides)
    side.launch.program = copies->of(side.job.subject != 0);
  return sides;
}

Attempt PairRunner::run(std::uint32_t round, bool watchesFiles) {
  const Sides& sides = orders[headStartsFirst(task, round, workload.seed)];
  if (const std::optional<Sides> copied = onFreshCopies(sides)) {
    Attempt attempt = runOnce(*copied, round, watchesFiles);
    lastCpuSeconds = attempt.samples.front().cpuSeconds + attempt.samples.back().cpuSeconds;
    // A program may not work as a copy, so only the original can fail its case.
    if (std::ranges::all_of(attempt.samples, [](const Sample& each) {
          return each.status == Status::Ok || each.status == Status::Timeout;
        }))
      return attempt;
    wantsCopies = false;
  }
  copies.reset();
  return runOnce(sides, round, watchesFiles);
}

Attempt PairRunner::runOnce(Sides sides, std::uint32_t round, bool watchesFiles) {
  Attempt attempt;
  std::vector<Trace> traces;
  std::vector<fs::path> privateFolders;
  for (Side& side : sides) {
    side.launch.extras.watchesFiles = watchesFiles;
    attempt.samples.push_back(blankSample(side, round));
    traces.push_back({side.job.subject});
    privateFolders.insert(privateFolders.end(), {side.job.folder, side.job.workdir});
  }

  bool wasWatched = watchesFiles;
  const std::size_t atOnce = task.mode == Mode::Duet ? sides.size() : 1;
  for (std::size_t first = 0; first < sides.size(); first += atOnce) {
    if (const Side& side = sides[first];
        std::exchange(lastSubject, side.job.subject) != side.job.subject && separatesSides) {
      if (!setUp(side, nullptr))
        bench.runUntimed(*side.lane, side.launch);
      side.lane->clear();
    }
    std::vector<std::size_t> ready;
    for (std::size_t index = first; index < first + atOnce; ++index)
      if (const auto setback = setUp(sides[index], watchesFiles ? &traces[index] : nullptr))
        fail(attempt.samples[index], sides[index], *setback);
      else
        ready.push_back(index);
    for (const std::size_t index : ready) {
      attempt.samples[index].started = secondsSince1970();
      sides[index].lane->launcher.start(sides[index].launch);
    }
    std::vector<launcher::Outcome> outcomes(sides.size());
    for (const std::size_t index : ready)
      outcomes[index] = bench.wait(*sides[index].lane);
    for (const std::size_t index : ready) {
      const launcher::Outcome& outcome = outcomes[index];
      addAccesses(traces[index], *sides[index].lane);
      wasWatched &= outcome.wasWatched;
      attempt.wasSuspended |= outcome.wasSuspended;
      attempt.usedSeveralCores |= judge::usedSeveralCores(
          plan.run.workloadOf(task.track), outcome.wallSeconds, outcome.overlapSeconds);
      if (const auto setback = examine(sides[index], outcome, attempt.samples[index]))
        fail(attempt.samples[index], sides[index], *setback);
    }
  }

  requireOutputsAlike(sides, attempt.samples);
  if (wasWatched)
    attempt.footprint = footprintOf(traces, bench.scratch(), privateFolders);
  const bool isDisksFault = std::ranges::any_of(attempt.samples, hasFailed) && bench.isFull() &&
                            !blameFloods(sides, attempt.samples);
  for (const Side& side : sides)
    side.lane->clear();
  if (isDisksFault)
    throwDiskFull(bench);
  std::ranges::sort(attempt.samples, {}, &Sample::subject);
  return attempt;
}

std::optional<Setback> PairRunner::setUp(const Side& side, Trace* trace) const {
  if (suite::mentions(workload.command, "workdir") ||
      suite::mentions(workload.prepare, "workdir") || suite::mentions(workload.check, "workdir"))
    fs::create_directory(side.job.workdir);
  std::optional<Setback> setback;
  if (!workload.prepare.empty()) {
    launcher::Launch launch =
        bench.prepare(plan::prepareCommand(plan, side.job), task, workload.measure);
    // It may well be the longer one, as a whole build before an incremental one is.
    launch.limits.seconds = std::max(launch.limits.seconds, suite::Measure().timeoutSeconds);
    launch.extras.watchesFiles = trace != nullptr;
    setback = bench.runUntimed(*side.lane, launch);
    if (trace)
      addAccesses(*trace, *side.lane);
  }
  if (setback)
    setback->failure.message.insert(0, "could not be prepared: `prepare` ");
  fs::last_write_time(side.job.folder, longAgo);
  return setback;
}

std::optional<Setback> PairRunner::examine(const Side& side, const launcher::Outcome& outcome,
                                           Sample& sample) const {
  if (!task.cachegrind) {
    sample.cpuSeconds = outcome.cpuSeconds;
    sample.wallSeconds = outcome.wallSeconds;
    sample.blockedSeconds = outcome.blockedSeconds;
    sample.peakRssBytes = outcome.peakRssBytes;
    sample.instructions = outcome.instructions;
    sample.cycles = outcome.cycles;
    sample.fitsCache =
        outcome.privateBytes <= cacheShare * static_cast<double>(::sysconf(_SC_LEVEL2_CACHE_SIZE));
  }
  std::optional<Setback> setback = setbackOf(outcome, side.launch, *side.lane);
  if (!setback)
    setback = readPhases(workload, side.job, *side.lane, sample);
  if (!setback && task.cachegrind)
    setback = readCachegrind(side.job.folder, sample);
  if (setback && task.cachegrind)
    setback->failure.errorTail += valgrindLog(side.job.folder);
  if (!setback && workload.measure.metric == suite::Metric::Device && step == Step::Command &&
      std::isnan(sample.deviceSeconds))
    setback = {Status::Unreadable, {"reported no phase with device_s, which the metric needs"}};
  if (!setback)
    setback = readOutput(side, sample);
  if (setback)
    return setback;
  groundwork.addCounters(sample);
  if (sample.hasFailure())
    fail(sample, side, {Status::Ok, {sample.failure.message, errorTail(*side.lane)}});
  setback = checkAnswer(side);
  if (!setback && step == Step::Compile && task.runTarget == plan::compileTarget(workload))
    keepModule(side.job);
  return setback;
}

std::optional<Setback> PairRunner::readOutput(const Side& side, Sample& sample) const {
  const bool isGiven = suite::mentions(workload.command, "output");
  if (!isGiven && step != Step::Compile)
    return std::nullopt;
  if (const std::optional<double> bytes = outputBytes(side.job)) {
    sample.readings.push_back(outputReading(workload, *bytes));
    return std::nullopt;
  }
  // A command may remove its output itself. Then the folder has changed, with nothing to show why.
  const bool wasRemoved =
      fs::last_write_time(side.job.folder) != longAgo &&
      std::ranges::all_of(fs::directory_iterator(side.job.folder),
                          [&](const fs::path& path) { return path == side.job.workdir; });
  if (!isGiven || wasRemoved)
    return std::nullopt;
  return Setback{Status::NoOutput, {"succeeded, but wrote no {output}", errorTail(*side.lane)}};
}

void PairRunner::requireOutputsAlike(const Sides& sides, std::vector<Sample>& samples) const {
  const auto bytesOf = [](const Sample& sample) {
    for (const Reading& reading : sample.readings)
      if (reading.series->phase == outputSize)
        return reading.value;
    return 0.0;
  };
  if (samples.size() < 2 || std::ranges::any_of(samples, hasFailed))
    return;
  for (const std::size_t index : {0, 1})
    if (const double other = bytesOf(samples[1 - index]); other > 0 && bytesOf(samples[index]) == 0)
      fail(samples[index], sides[index],
           {Status::NoOutput,
            {"succeeded, but left nothing in {output}, where the other side wrote " +
                 formatBytes(other),
             errorTail(*sides[index].lane)}});
}

std::optional<Setback> PairRunner::checkAnswer(const Side& side) const {
  if (step == Step::Run) {
    const std::vector<fs::path>& expected = side.job.reference.expected;
    for (std::size_t index = 0; index < expected.size(); ++index)
      if (const auto mismatch = generate::findMismatch(expected[index], side.job.result(index)))
        return Setback{Status::WrongAnswer,
                       {fmt::format("gave a wrong answer in result {}: {}", index, *mismatch),
                        errorTail(*side.lane)}};
  } else if (!workload.check.empty()) {
    if (const auto setback = runUntimed(side, plan::checkCommand(plan, side.job)))
      return Setback{Status::WrongAnswer,
                     {"gave a wrong answer: the check " + setback->failure.message,
                      setback->failure.errorTail}};
  }
  return std::nullopt;
}

/// On a full disk, fails each sample whose output is out of all proportion, and says if any is.
bool PairRunner::blameFloods(const Sides& sides, std::vector<Sample>& samples) const {
  std::error_code error;
  const std::uintmax_t inputBytes = fs::file_size(input.path, error);
  const std::uintmax_t limit = std::max(floodBytes, error ? 0 : floodRatio * inputBytes);
  bool found = false;
  for (std::size_t index = 0; index < sides.size(); ++index)
    // What `prepare` put there is not the subject's doing.
    if (const std::uintmax_t bytes = sides[index].lane->bytes();
        bytes > limit && !fs::exists(sides[index].job.workdir)) {
      fail(samples[index], sides[index],
           {Status::Failed,
            {"flooded its output: it filled the scratch disk with " +
                 formatBytes(static_cast<double>(bytes)),
             samples[index].failure.errorTail}});
      found = true;
    }
  return found;
}

std::vector<Binary> PairRunner::linkedLibraries() {
  std::vector<Binary> libraries;
  for (const Side& side : orders[0]) {
    const plan::Invocation command = plan::measuredCommand(plan, side.job, step);
    launcher::Launch launch = bench.prepare(
        {{"ldd", plan::findProgram(command).value_or("")}, command.folder, command.env}, task, {});
    launch.outputFile = side.job.metrics();
    if (!bench.runUntimed(*side.lane, launch))
      for (const std::string text = readFile(launch.outputFile);
           const std::string_view line : split(text, '\n'))
        if (const std::size_t start = line.find('/'); start != std::string_view::npos)
          libraries.push_back({side.job.subject,
                               std::string(line.substr(start, line.rfind(" (") - start)), 0,
                               Role::Loaded});
    side.lane->clear();
  }
  return libraries;
}

Sample PairRunner::blankSample(const Side& side, std::uint32_t round) const {
  return {.task = task.id,
          .caseIndex = task.track.caseIndex,
          .step = step,
          .head = task.track.head,
          .mode = task.mode,
          .round = round,
          .shard = task.shard,
          .inputHash = input.hash,
          .cores = fmt::format("{}", fmt::join(task.cores, ",")),
          .gpus = listOf(task.gpus, &Gpu::id),
          .subject = side.job.subject,
          .started = secondsSince1970()};
}

void PairRunner::fail(Sample& sample, const Side& side, const Setback& setback) const {
  sample.status = setback.status;
  sample.failure = setback.failure;
  plan::Job job = side.job;
  job.header.clear();
  sample.failure.reproduce = reproduceCommand(plan, job, step, input.folder.path());
}

std::optional<Setback> PairRunner::runUntimed(const Side& side,
                                              const plan::Invocation& invocation) const {
  return bench.runUntimed(*side.lane, bench.prepare(invocation, task, workload.measure));
}

bool headStartsFirst(const Task& task, std::uint32_t round, std::uint64_t seed) {
  Random random = Random(seed)
                      .fork(task.track.caseIndex)
                      .fork(task.track.head)
                      .fork(task.shard)
                      .fork(round / 2);
  return (random.below(2) + round) % 2 == 1;
}

} // namespace irfarm::measure
