#include "harness/lab/measure/pair_runner.h"

#include "harness/base/support/random.h"
#include "harness/base/support/text.h"
#include "harness/judge/method.h"
#include "harness/lab/measure/profiling.h"
#include "harness/lab/measure/readings.h"
#include "harness/lab/measure/reference.h"
#include "harness/lab/measure/reproduce.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <unistd.h>

namespace irfarm::measure {

using namespace model;

namespace {

Random randomFor(const Task& task, std::uint32_t round, std::uint64_t seed) {
  return Random(seed).fork(task.track.caseIndex).fork(task.track.head).fork(task.shard).fork(round);
}

/// A sample that fills the disk is to blame if it wrote more than this, and this many times its
/// input.
constexpr std::uintmax_t floodBytes = 64 << 20;
constexpr std::uintmax_t floodRatio = 100;

/// Two sides of this share of the L2 cache each still leave it a third for all else.
constexpr double cacheShare = 1.0 / 3;

/// How often untimed work is tried before its failure is believed.
constexpr int preparationAttempts = 4;

/// A runner's folder is dated back to this before a sample, to see whether anything was made in it.
constexpr fs::file_time_type longAgo = fs::file_time_type() - std::chrono::years(170);

[[noreturn]] void throwDiskFull(const Workspace& workspace) {
  throw std::system_error(ENOSPC, std::generic_category(),
                          "cannot write in " + workspace.scratch().parent_path().string());
}

void keepArtifact(const plan::SampleSetup& setup) {
  // If there is none, running it will say so.
  std::error_code ignored;
  fs::rename(setup.output(), setup.artifact, ignored);
}

void addAccesses(Trace& trace, const Workspace::Runner& runner) {
  std::ranges::move(runner.launcher.accesses(), std::back_inserter(trace.accesses));
}

} // namespace

PairRunner::PairRunner(const plan::Experiment& experiment, Workspace& workspace,
                       Preparation& preparation, const Task& task, Input& input)
    : experiment(experiment), workspace(workspace), preparation(preparation), task(task),
      input(input), workload(experiment.procedureOf(task.track.caseIndex)), step(task.track.step),
      instrument(task.profileHertz > 0 ? nullptr
                                       : instrumentOf(experiment.run.workloadOf(task.track))) {}

std::optional<Sample> PairRunner::prepare(PageCache& pageCache) {
  std::vector subjects = task.track.head == 0 ? std::vector{0U} : std::vector{0U, task.track.head};
  Sides sides = sidesOf(subjects);
  std::vector<plan::SampleSetup> setups;
  for (Side& side : sides) {
    if (std::optional<Sample> failed =
            persist(side, [&] { return input.problem ? input.problem : prepareSide(side); }))
      return failed;
    setups.push_back(side.setup);
  }
  if (commandsOf(sides[0]).hasReference() && !input.reference)
    if (std::optional<Sample> failed = persist(
            sides[0], [&] { return findReference(experiment, workspace, task, input, setups); }))
      return failed;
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
  wantsCopies = !instrument && task.profileHertz == 0 &&
                FreshCopies::areWanted(workload.measure.threshold *
                                           (experiment.run.workloadOf(task.track).isProject
                                                ? stats::tuning::sumThresholdShare
                                                : 1),
                                       programs());
  return std::nullopt;
}

std::optional<Sample>
PairRunner::persist(const Side& side,
                    const std::function<std::optional<StepFailure>()>& work) const {
  std::optional<StepFailure> problem;
  for (int count = 0; count < preparationAttempts; ++count) {
    problem = work();
    if (!problem)
      return std::nullopt;
    if (problem->status == Status::Timeout || problem->status == Status::NoInput ||
        problem->status == Status::NotRunnable)
      break;
  }
  if (workspace.isFull())
    throwDiskFull(workspace);
  Sample sample = blankSample(side, task.firstRound);
  fail(sample, side, *problem);
  return sample;
}

PairRunner::Sides PairRunner::sidesOf(const std::vector<std::uint32_t>& subjects) const {
  Sides sides;
  for (const std::uint32_t subject : subjects) {
    Workspace::Runner& runner = workspace.runner(sides.size());
    const auto header = headers.find(subject);
    const plan::SampleSetup setup{.caseIndex = task.track.caseIndex,
                                  .step = step,
                                  .shard = task.shard,
                                  .subject = subject,
                                  .input = input.path,
                                  .folder = runner.folder,
                                  .artifact = input.artifact(subject),
                                  .reference = input.reference.value_or(generate::Reference()),
                                  .workdir = workload.keepsWorkdir ? input.workdir(subject)
                                                                   : runner.folder / "work",
                                  .header = header == headers.end() ? fs::path() : header->second,
                                  .cores = static_cast<std::uint32_t>(task.cores.size())};
    launcher::Launch launch = launchOf(plan::measuredCommand(experiment, setup), setup);
    launch.limits.sharesCore = task.mode == Mode::Duet;
    launch.extras.countsThreads = task.offersCores;
    if (reportsOnOutput(workload, plan::commandsOf(experiment, setup).measured))
      launch.outputFile = setup.metrics();
    sides.push_back({&runner, setup, std::move(launch)});
  }
  if (sides.size() == 2)
    padAlike(sides[0].launch.environment, sides[1].launch.environment);
  return sides;
}

launcher::Launch PairRunner::launchOf(plan::Invocation invocation,
                                      const plan::SampleSetup& setup) const {
  if (instrument) {
    suite::Command words = instrument->options(setup.folder);
    words.insert(words.begin(), findProgram(instrument->program).value_or(instrument->program));
    invocation.argv.insert(invocation.argv.begin(), words.begin(), words.end());
  }
  launcher::Launch launch = workspace.prepare(invocation, task, workload.measure);
  if (instrument) {
    launch.limits.seconds *= instrument->slowdown;
    launch.extras = instrument->extras;
  }
  return launch;
}

std::optional<StepFailure> PairRunner::prepareSide(Side& side) {
  std::optional<StepFailure> problem = preparation.precompile(side.setup, *side.runner, task);
  headers[side.setup.subject] = side.setup.header;
  if (!problem)
    problem = preparation.findCounters(side.setup, *side.runner, task);
  return problem ? problem : ensureArtifact(side);
}

std::optional<StepFailure> PairRunner::ensureArtifact(const Side& side) {
  if (commandsOf(side).makesArtifact.empty() || fs::exists(side.setup.artifact))
    return std::nullopt;
  // Under the instrument too, whose simulated processor may lack instructions that this one has.
  auto problem = workspace.runUntimed(
      *side.runner,
      launchOf(plan::invoke(experiment, side.setup, commandsOf(side).makesArtifact), side.setup));
  if (problem)
    problem->failure.message.insert(0, "did not compile it: the compiler ");
  else
    keepArtifact(side.setup);
  side.runner->clear();
  return problem;
}

void PairRunner::warmUp(const Side& side) {
  if (!input.warmedUp.emplace(step, side.setup.subject).second)
    return;
  // A failure here will show again in the sample.
  bool failed = false;
  for (std::uint32_t done = 0; done < workload.warmup && !failed; ++done) {
    failed = setUp(side, nullptr) || workspace.runUntimed(*side.runner, side.launch);
    side.runner->clear();
  }
}

bool PairRunner::separateSides() {
  return task.mode != Mode::Duet && workload.prepare.empty() &&
         !std::exchange(separatesSides, true);
}

std::array<fs::path, 2> PairRunner::programs() const {
  return {orders[0].front().launch.program, orders[0].back().launch.program};
}

std::optional<PairRunner::Sides> PairRunner::onFreshCopies(const Sides& originals,
                                                           std::uint32_t round) {
  if (!wantsCopies)
    return std::nullopt;
  try {
    if (!copies)
      copies.emplace(programs(), workspace.scratch());
    copies->renew(lastCpuSeconds, randomFor(task, round, workload.seed));
  } catch (const std::system_error&) {
    wantsCopies = false;
    return std::nullopt;
  }
  Sides sides = originals;
  for (Side& side : sides)
    side.launch.program = copies->of(side.setup.subject != 0);
  return sides;
}

Attempt PairRunner::run(std::uint32_t round, bool watchesFiles) {
  const Sides& sides = orders[headStartsFirst(task, round, workload.seed)];
  if (const std::optional<Sides> copied = onFreshCopies(sides, round)) {
    Attempt attempt = runOnce(*copied, round, watchesFiles);
    lastCpuSeconds =
        attempt.samples.front().totals[metrics::cpu] + attempt.samples.back().totals[metrics::cpu];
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
    traces.push_back({side.setup.subject});
    privateFolders.insert(privateFolders.end(), {side.setup.folder, side.setup.workdir});
  }

  bool wasWatched = watchesFiles;
  const std::size_t atOnce = task.mode == Mode::Duet ? sides.size() : 1;
  for (std::size_t first = 0; first < sides.size(); first += atOnce) {
    if (const Side& side = sides[first];
        std::exchange(lastSubject, side.setup.subject) != side.setup.subject && separatesSides) {
      if (!setUp(side, nullptr))
        workspace.runUntimed(*side.runner, side.launch);
      side.runner->clear();
    }
    std::vector<std::size_t> ready;
    for (std::size_t index = first; index < first + atOnce; ++index)
      if (const auto problem = setUp(sides[index], watchesFiles ? &traces[index] : nullptr))
        fail(attempt.samples[index], sides[index], *problem);
      else
        ready.push_back(index);
    for (const std::size_t index : ready) {
      attempt.samples[index].started = secondsSince1970();
      sides[index].runner->launcher.start(timedLaunch(sides[index]));
    }
    std::vector<launcher::Outcome> outcomes(sides.size());
    for (const std::size_t index : ready)
      outcomes[index] = workspace.wait(*sides[index].runner);
    for (const std::size_t index : ready) {
      const launcher::Outcome& outcome = outcomes[index];
      addAccesses(traces[index], *sides[index].runner);
      wasWatched &= outcome.wasWatched;
      attempt.wasSuspended |= outcome.wasSuspended;
      attempt.usedSeveralCores |=
          judge::usedSeveralCores(experiment.run.workloadOf(task.track),
                                  outcome.totals[metrics::wall], outcome.overlapSeconds);
      if (const auto problem = examine(sides[index], outcome, attempt.samples[index]))
        fail(attempt.samples[index], sides[index], *problem);
    }
  }

  requireOutputsAlike(sides, attempt.samples);
  if (wasWatched)
    attempt.fileUsage = fileUsageOf(traces, workspace.scratch(), privateFolders);
  const bool isDisksFault = std::ranges::any_of(attempt.samples, hasFailed) && workspace.isFull() &&
                            !blameFloods(sides, attempt.samples);
  for (const Side& side : sides)
    side.runner->clear();
  if (isDisksFault)
    throwDiskFull(workspace);
  std::ranges::sort(attempt.samples, {}, &Sample::subject);
  return attempt;
}

launcher::Launch PairRunner::timedLaunch(const Side& side) const {
  if (task.timesKernels)
    return listingKernels(side.launch, commandsOf(side).listsKernels, task, input,
                          side.setup.subject);
  return task.profileHertz > 0 ? profiled(side.launch, task, input, side.setup.subject)
                               : side.launch;
}

std::optional<StepFailure> PairRunner::setUp(const Side& side, Trace* trace) const {
  if (suite::mentions(commandsOf(side).measured, "workdir") ||
      suite::mentions(workload.prepare, "workdir") || suite::mentions(workload.check, "workdir"))
    fs::create_directory(side.setup.workdir);
  std::optional<StepFailure> problem;
  if (!workload.prepare.empty()) {
    launcher::Launch launch = workspace.prepare(
        plan::invoke(experiment, side.setup, workload.prepare), task, workload.measure);
    // It may well be the longer one, as a whole build before an incremental one is.
    launch.limits.seconds = std::max(launch.limits.seconds, suite::Measure().timeoutSeconds);
    launch.extras.watchesFiles = trace != nullptr;
    problem = workspace.runUntimed(*side.runner, launch);
    if (trace)
      addAccesses(*trace, *side.runner);
  }
  if (problem)
    problem->failure.message.insert(0, "could not be prepared: `prepare` ");
  fs::last_write_time(side.setup.folder, longAgo);
  return problem;
}

std::optional<StepFailure> PairRunner::examine(const Side& side, const launcher::Outcome& outcome,
                                               Sample& sample) const {
  if (!instrument) {
    sample.totals = outcome.totals;
    sample.fitsCache =
        outcome.privateBytes <= cacheShare * static_cast<double>(::sysconf(_SC_LEVEL2_CACHE_SIZE));
  }
  std::optional<StepFailure> problem = failureOf(outcome, side.launch, *side.runner);
  if (!problem)
    problem = readPhases(workload, side.setup, *side.runner, sample);
  if (!problem && instrument) {
    std::erase_if(sample.readings,
                  [](const Reading& each) { return each.series->precision != Precision::Exact; });
    sample.totals = {{instrument->metric, instrument->count(side.setup.folder)}};
    if (sample.totals[instrument->metric] == 0)
      problem = {Status::Unreadable, {"ran, but " + instrument->name + " counted nothing"}};
  }
  if (problem && instrument)
    problem->failure.errorTail += instrument->log(side.setup.folder);
  if (!problem && workload.measure.metric == metrics::device && step == Step::Command &&
      std::isnan(sample.totals[metrics::device]))
    problem = {Status::Unreadable, {"reported no phase with device_s, which the metric needs"}};
  if (!problem)
    problem = readOutput(side, sample);
  if (problem)
    return problem;
  preparation.addCounters(sample);
  if (sample.hasFailure())
    fail(sample, side, {Status::Ok, {sample.failure.message, errorTail(*side.runner)}});
  problem = checkAnswer(side);
  if (!problem && commandsOf(side).outputIsArtifact)
    keepArtifact(side.setup);
  return problem;
}

std::optional<StepFailure> PairRunner::readOutput(const Side& side, Sample& sample) const {
  if (!suite::mentions(commandsOf(side).measured, "output"))
    return std::nullopt;
  if (const std::optional<double> bytes = outputBytes(side.setup)) {
    sample.readings.push_back(outputReading(workload, *bytes));
    return std::nullopt;
  }
  // A command may remove its output itself. Then the folder has changed, with nothing to show why.
  const bool wasRemoved =
      fs::last_write_time(side.setup.folder) != longAgo &&
      std::ranges::all_of(fs::directory_iterator(side.setup.folder),
                          [&](const fs::path& path) { return path == side.setup.workdir; });
  if (!commandsOf(side).requiresOutput || wasRemoved)
    return std::nullopt;
  return StepFailure{Status::NoOutput,
                     {"succeeded, but wrote no {output}", errorTail(*side.runner)}};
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
             errorTail(*sides[index].runner)}});
}

std::optional<StepFailure> PairRunner::checkAnswer(const Side& side) const {
  if (commandsOf(side).hasReference()) {
    if (const std::optional<std::string> wrong = findWrongResult(experiment, side.setup))
      return StepFailure{Status::WrongAnswer,
                         {"gave a wrong answer in " + *wrong, errorTail(*side.runner)}};
  } else if (!workload.check.empty()) {
    if (const auto problem = workspace.runUntimed(
            *side.runner, workspace.prepare(plan::invoke(experiment, side.setup, workload.check),
                                            task, workload.measure)))
      return StepFailure{Status::WrongAnswer,
                         {"gave a wrong answer: the check " + problem->failure.message,
                          problem->failure.errorTail}};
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
    if (const std::uintmax_t bytes = sides[index].runner->bytes();
        bytes > limit && !fs::exists(sides[index].setup.workdir)) {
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
    const plan::Invocation command = plan::measuredCommand(experiment, side.setup);
    launcher::Launch launch = workspace.prepare(
        {{"ldd", plan::findProgram(command).value_or("")}, command.folder, command.env}, task, {});
    launch.outputFile = side.setup.metrics();
    if (!workspace.runUntimed(*side.runner, launch))
      for (const std::string text = readFile(launch.outputFile);
           const std::string_view line : split(text, '\n'))
        if (const std::size_t start = line.find('/'); start != std::string_view::npos)
          libraries.push_back({side.setup.subject,
                               std::string(line.substr(start, line.rfind(" (") - start)), 0,
                               Role::Loaded});
    side.runner->clear();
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
          .subject = side.setup.subject,
          .started = secondsSince1970()};
}

void PairRunner::fail(Sample& sample, const Side& side, const StepFailure& problem) const {
  sample.status = problem.status;
  sample.failure = problem.failure;
  plan::SampleSetup setup = side.setup;
  setup.header.clear();
  sample.failure.reproduce = reproduceCommand(experiment, setup, input.folder.path());
}

bool headStartsFirst(const Task& task, std::uint32_t round, std::uint64_t seed) {
  Random random = randomFor(task, round / 2, seed);
  return (random.below(2) + round) % 2 == 1;
}

} // namespace irfarm::measure
