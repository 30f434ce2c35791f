#include "harness/measure/sampler.h"

#include "harness/measure/fresh_copies.h"
#include "harness/measure/node.h"
#include "harness/measure/readings.h"
#include "harness/measure/reproduce.h"
#include "harness/support/random.h"
#include "harness/support/text.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::measure {

using namespace record;

namespace {

/// A sample that fills the disk is to blame if it wrote more than this, and this many times its
/// input.
constexpr std::uintmax_t floodBytes = 64 << 20;
constexpr std::uintmax_t floodRatio = 100;

/// One subject in one lane.
struct Seat {
  Workbench::Lane* lane;
  plan::Job job;
  launcher::Launch launch;
};

/// One task's rounds, on an input that is ready.
class Sitting {
public:
  Sitting(const plan::Plan& plan, Workbench& bench, const Task& task, Input& input)
      : plan(plan), bench(bench), task(task), input(input),
        workload(plan.workloadOf(task.track.caseIndex)), step(task.track.step) {
    orders[0] = seat(task.track.head == 0 ? std::vector{0U} : std::vector{0U, task.track.head});
    orders[1] = task.track.head == 0 ? orders[0] : seat({task.track.head, 0U});
    wantsCopies =
        !task.cachegrind && FreshCopies::areWanted(workload.measure.threshold, programs());
  }

  /// Does what precedes sampling. If a subject cannot be measured, returns the sample that says so.
  std::optional<Sample> prepare(PageCache& pageCache) {
    if (task.track.head != 0)
      pageCache.makeAlike(orders[0].front().launch, orders[0].back().launch);
    for (const Seat& each : orders[0]) {
      const std::optional<Setback> setback = input.setback ? input.setback : ensureModule(each);
      if (setback) {
        Sample sample = blankSample(each, task.firstRound);
        fail(sample, each, *setback);
        return sample;
      }
      // A failure here will show again in the sample.
      if (input.warmedUp.emplace(step, each.job.subject).second)
        for (std::uint32_t done = 0; done < workload.warmup; ++done) {
          const bool failed = bench.runUntimed(*each.lane, each.launch).has_value();
          each.lane->clear();
          if (failed)
            break;
        }
    }
    return std::nullopt;
  }

  std::vector<Sample> samplePair(std::uint32_t round) {
    const std::vector<Seat>& seats = orders[headStartsFirst(task, round, workload.seed)];
    if (const std::optional<std::vector<Seat>> copied = onFreshCopies(seats)) {
      std::vector<Sample> samples = sampleAt(*copied, round);
      lastCpuSeconds = samples.front().cpuSeconds + samples.back().cpuSeconds;
      // A program may not work as a copy, so only the original can fail its case.
      if (std::ranges::all_of(samples, [](const Sample& each) {
            return each.status == Status::Ok || each.status == Status::Timeout;
          }))
        return samples;
      dropCopies();
    }
    return sampleAt(seats, round);
  }

  [[noreturn]] void throwDiskFull() const {
    throw std::system_error(ENOSPC, std::generic_category(),
                            "cannot write in " + bench.scratch().parent_path().string());
  }

private:
  std::optional<std::vector<Seat>> onFreshCopies(const std::vector<Seat>& originals) {
    if (!wantsCopies)
      return std::nullopt;
    try {
      if (!copies)
        copies.emplace(programs(), bench.scratch());
      copies->renew(lastCpuSeconds);
    } catch (const std::system_error&) {
      dropCopies();
      return std::nullopt;
    }
    std::vector<Seat> seats = originals;
    for (Seat& each : seats)
      each.launch.program = copies->of(each.job.subject != 0);
    return seats;
  }

  void dropCopies() {
    wantsCopies = false;
    copies.reset();
  }

  std::array<fs::path, 2> programs() const {
    return {orders[0].front().launch.program, orders[0].back().launch.program};
  }

  std::vector<Sample> sampleAt(const std::vector<Seat>& seats, std::uint32_t round) {
    std::vector<Sample> samples;
    std::vector<launcher::Outcome> outcomes;
    for (const Seat& each : seats) {
      samples.push_back(blankSample(each, round));
      each.lane->launcher.start(each.launch);
      if (task.mode == Mode::Interleaved)
        outcomes.push_back(bench.wait(*each.lane));
    }
    while (outcomes.size() < seats.size())
      outcomes.push_back(bench.wait(*seats[outcomes.size()].lane));

    for (std::size_t index = 0; index < seats.size(); ++index) {
      if (const auto setback = examine(seats[index], outcomes[index], samples[index]))
        fail(samples[index], seats[index], *setback);
      else if (step == Step::Compile && task.runTarget == plan::compileTarget(workload))
        keepModule(seats[index]);
    }
    const bool failed =
        std::ranges::any_of(samples, [](const Sample& each) { return each.status != Status::Ok; });
    const bool isDisksFault = failed && bench.isFull() && !blameFloods(seats, samples);
    for (const Seat& each : seats)
      each.lane->clear();
    if (isDisksFault)
      throwDiskFull();
    std::ranges::sort(samples, {}, &Sample::subject);
    return samples;
  }

  std::vector<Seat> seat(const std::vector<std::uint32_t>& subjects) const {
    std::vector<Seat> seats;
    for (const std::uint32_t subject : subjects) {
      Workbench::Lane& lane = bench.lane(seats.size());
      const plan::Job job{task.track.caseIndex,
                          task.shard,
                          subject,
                          input.path,
                          lane.folder,
                          input.module(subject),
                          input.reference.value_or(generate::Reference()),
                          task.runTarget};
      plan::Invocation invocation = plan::measuredCommand(plan, job, step);
      if (task.cachegrind)
        wrapInCachegrind(invocation, lane.folder);
      launcher::Launch launch = bench.prepare(invocation, task, workload.measure);
      launch.limits.sharesCore = task.mode == Mode::Duet;
      launch.limits.seconds *= task.cachegrind ? cachegrindSlowdown : 1;
      if (reportsOnOutput(workload))
        launch.outputFile = job.metrics();
      seats.push_back({&lane, job, std::move(launch)});
    }
    if (seats.size() == 2)
      padAlike(seats[0].launch.environment, seats[1].launch.environment);
    return seats;
  }

  Sample blankSample(const Seat& seat, std::uint32_t round) const {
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
            .subject = seat.job.subject,
            .started = secondsSince1970()};
  }

  void fail(Sample& sample, const Seat& seat, const Setback& setback) const {
    sample.status = setback.status;
    sample.failure = setback.failure;
    sample.failure.reproduce = reproduceCommand(plan, seat.job, step, input.folder.path());
  }

  /// On a full disk, fails each sample whose output is out of all proportion, and says if any is.
  bool blameFloods(const std::vector<Seat>& seats, std::vector<Sample>& samples) const {
    std::error_code error;
    const std::uintmax_t inputBytes = fs::file_size(input.path, error);
    const std::uintmax_t limit = std::max(floodBytes, error ? 0 : floodRatio * inputBytes);
    bool found = false;
    for (std::size_t index = 0; index < seats.size(); ++index)
      if (const std::uintmax_t bytes = seats[index].lane->bytes(); bytes > limit) {
        fail(samples[index], seats[index],
             {Status::Failed,
              {"flooded its output: it filled the scratch disk with " +
                   formatBytes(static_cast<double>(bytes)),
               samples[index].failure.errorTail}});
        found = true;
      }
    return found;
  }

  std::optional<Setback> runUntimed(const Seat& seat, const plan::Invocation& invocation) const {
    return bench.runUntimed(*seat.lane, bench.prepare(invocation, task, workload.measure));
  }

  void keepModule(const Seat& seat) const {
    // If there is none, running it will say so.
    std::error_code ignored;
    fs::rename(seat.job.output(), seat.job.module, ignored);
  }

  std::optional<Setback> ensureModule(const Seat& seat) const {
    if (step != Step::Run || fs::exists(seat.job.module))
      return std::nullopt;
    auto setback = runUntimed(seat, plan::moduleCommand(plan, seat.job));
    if (setback)
      setback->failure.message.insert(0, "did not compile it: the compiler ");
    else
      keepModule(seat);
    seat.lane->clear();
    return setback;
  }

  /// Fills in `sample`, and checks what the execution left.
  std::optional<Setback> examine(const Seat& seat, const launcher::Outcome& outcome,
                                 Sample& sample) const {
    if (!task.cachegrind) {
      sample.cpuSeconds = outcome.cpuSeconds;
      sample.wallSeconds = outcome.wallSeconds;
      sample.blockedSeconds = outcome.blockedSeconds;
      sample.peakRssBytes = outcome.peakRssBytes;
      sample.instructions = outcome.instructions;
      sample.cycles = outcome.cycles;
    }
    std::optional<Setback> setback = setbackOf(outcome, seat.launch, *seat.lane);
    if (!setback)
      setback = readPhases(workload.phases, seat.job, *seat.lane, sample);
    if (!setback && task.cachegrind)
      setback = readCachegrind(seat.job.folder, sample);
    if (!setback && workload.measure.metric == suite::Metric::Device && step == Step::Command &&
        std::isnan(sample.deviceSeconds))
      setback = {Status::Unreadable, {"reported no phase with device_s, which the metric needs"}};
    return setback ? setback : checkAnswer(seat);
  }

  std::optional<Setback> checkAnswer(const Seat& seat) const {
    if (step == Step::Run) {
      const std::vector<fs::path>& expected = seat.job.reference.expected;
      for (std::size_t index = 0; index < expected.size(); ++index)
        if (const auto mismatch = generate::findMismatch(expected[index], seat.job.result(index)))
          return Setback{Status::WrongAnswer,
                         {fmt::format("gave a wrong answer in result {}: {}", index, *mismatch),
                          errorTail(*seat.lane)}};
    } else if (!workload.check.empty()) {
      if (const auto setback = runUntimed(seat, plan::checkCommand(plan, seat.job)))
        return Setback{Status::WrongAnswer,
                       {"gave a wrong answer: the check " + setback->failure.message,
                        setback->failure.errorTail}};
    }
    return std::nullopt;
  }

  const plan::Plan& plan;
  Workbench& bench;
  const Task& task;
  Input& input;
  const suite::Workload& workload;
  Step step;
  std::array<std::vector<Seat>, 2> orders; ///< BASE first, and HEAD first.
  bool wantsCopies = false;
  std::optional<FreshCopies> copies;
  double lastCpuSeconds = 0;
};

} // namespace

TaskResult Sampler::run(const Task& task) {
  TaskResult result;
  try {
    // So that making the input disturbs no other rank's sample.
    pinThread(task.cores);
    Sitting sitting(plan, bench, task, inputs.get(task));
    if (std::optional<Sample> failed = sitting.prepare(pageCache)) {
      if (bench.isFull())
        sitting.throwDiskFull();
      result.samples.push_back(std::move(*failed));
      return result;
    }
    const auto started = std::chrono::steady_clock::now();
    bool failed = false;
    for (std::uint32_t done = 0; done < task.rounds && !failed; ++done) {
      for (Sample& sample : sitting.samplePair(task.firstRound + done)) {
        failed |= sample.status != Status::Ok;
        result.samples.push_back(std::move(sample));
      }
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
      result.samplingSeconds = elapsed.count();
    }
  } catch (const std::exception& error) {
    result.fault = error.what();
  }
  return result;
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
