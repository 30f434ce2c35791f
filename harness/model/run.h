#pragma once

// A *run* is one measurement of some *subjects* (builds of a compiler) on some *cases* (a workload
// at one size, or on one file). It holds *samples*, each one execution of one subject, which mostly
// come in pairs: the baseline and one other. A sample has *totals* for its whole process, and
// *readings* that the subject reported. Nothing here is a verdict.

#include "harness/model/case_key.h"
#include "harness/model/metric.h"

#include <cstdint>
#include <string>
#include <vector>

namespace irfarm::model {

/// One measured command of a workload. It has either a `Command`, or a `Compile` and perhaps a
/// `Run` of what that made.
enum class Step { Command, Compile, Run };

/// How the two samples of a pair ran.
enum class Mode {
  Duet,        ///< At once, on one core.
  Interleaved, ///< One after the other, on the workload's cores. These are the solo pairs.
  Multicore,   ///< One after the other, on several cores, because a side has a use for them.
};
inline constexpr std::size_t modeCount = 3;

/// Where a sample wrote, apart from temporary files and logs that it only appended to.
enum class Writes {
  Unwatched,
  Private, ///< Nowhere that another rank's samples can see.
  Outside,
  Unknown, ///< It was to be watched, and the kernel would not.
};

enum class Pairing { Auto, Duet, Interleaved };

enum class Status {
  Ok,
  Failed, ///< It crashed, exited with an error, flooded its output or left a process running.
  Timeout,
  OutOfMemory,
  WrongAnswer,
  Unreadable,  ///< It succeeded, but its phase report did not parse.
  NoInput,     ///< The input could not be made, which is no subject's fault.
  NoOutput,    ///< It succeeded without writing the {output} that it was given.
  NotRunnable, ///< Nobody asked to run the program, and made-up inputs do not suit it.
};

enum class Precision {
  Timer,    ///< One reading of a clock: meaningless when very short.
  Averaged, ///< Noisy, but at any magnitude.
  Exact,    ///< The same on every execution.
};

/// A quantity that samples have a value for.
struct Series {
  std::string phase; ///< Or a counter's name.
  Metric metric;
  std::string unit;
  bool higherIsBetter = false;
  Precision precision = Precision::Timer;
  bool isJudged = true; ///< False for one that is only shown, since a change in it may be harmless.

  double tickSeconds = 0; ///< Of a timer that is coarser than usual. Else 0.

  /// Whether the two name one quantity, however their values are marked.
  bool isSameAs(const Series& other) const {
    return phase == other.phase && metric == other.metric && unit == other.unit;
  }
  const char* better() const { return !isJudged ? "neither" : higherIsBetter ? "higher" : "lower"; }
  /// What its timer can tell apart.
  double resolution() const { return std::max(tickSeconds, stats::tuning::timerResolutionSeconds); }
  bool isTooShort(double level) const {
    return precision == Precision::Timer &&
           level < std::max(stats::tuning::shortestPhaseSeconds,
                            stats::tuning::fewestTicks * tickSeconds);
  }
  auto operator<=>(const Series&) const = default;
};

/// The one copy of `series`, which lives as long as the process. Thread-safe.
const Series* intern(const Series& series);

/// "total", or "run-total" for a Run step.
std::string totalPhase(Step step);
bool isTotalPhase(std::string_view phase);

/// The counter that irfarm adds for a command's {output}.
inline constexpr const char* outputSize = "output size";

/// A phase time or counter that the subject reported.
struct Reading {
  const Series* series = nullptr; ///< Interned.
  double value = 0;
};

struct Failure {
  std::string message;
  std::string errorTail; ///< The end of standard error.
  std::string reproduce; ///< A shell command.
};

/// One step of one case, sampled for one subject against the baseline, which is subject 0.
struct Track {
  std::uint32_t caseIndex = 0;
  Step step = Step::Command;
  std::uint32_t head = 0; ///< 0 when the baseline is the only subject.

  auto operator<=>(const Track&) const = default;
};

/// One measured execution. The two samples of a pair agree in every member before `subject`.
struct Sample {
  std::uint64_t task = 0;
  std::uint32_t caseIndex = 0;
  Step step = Step::Command;
  std::uint32_t head = 0;
  Mode mode = Mode::Duet;
  std::uint32_t round = 0;
  std::uint32_t shard = 0;
  std::uint64_t inputHash = 0;
  std::uint32_t rank = 0;
  std::uint32_t machine = 0;
  std::uint64_t machineKey = 0;
  std::string cores; ///< The affinity, as "2,3".
  std::string gpus;  ///< Those that it had to itself.
  /// The pair failed and was taken again, so it counts only towards how often each side fails.
  bool isRetried = false;
  std::string sharedFile; ///< One that a side wrote and the other used, if the pair was watched.

  std::uint32_t subject = 0;
  Status status = Status::Ok;
  Writes writes = Writes::Unwatched;
  bool fitsCache = false; ///< It is small enough to share the L2 cache with the other side.
  double started = 0;     ///< Seconds since 1970.
  /// After a timeout these are lower bounds. Device time is the sum over the phases that it
  /// reported.
  Totals totals;
  std::vector<Reading> readings;
  /// When `status` is Ok, its message has a line "NAME: why" for each benchmark that gave no time.
  Failure failure;

  bool wasWatched() const { return writes == Writes::Private || writes == Writes::Outside; }
  bool hasFailure() const { return status != Status::Ok || !failure.message.empty(); }
  /// Whether it ended its case for a reason that a report must show.
  bool isFatal() const {
    return status != Status::Ok && status != Status::NotRunnable && !isRetried;
  }
  Track track() const { return {caseIndex, step, head}; }
};

struct Subject {
  std::string name;
  std::string commit;  ///< Empty unless it was built from a revision, as is all below.
  std::string variant; ///< The suite's subject that the revision was crossed with, if it lists any.
  std::string title;   ///< The first line of the commit's message.
  std::string author;
  double date = absent;    ///< Of the commit, in seconds since 1970.
  std::uint64_t depth = 0; ///< Of the commit on its first-parent line. 0 for uncommitted work.
  std::string buildKey;    ///< Its place in the cache: the commit, build settings and toolchain.
  std::string buildError;  ///< Why it did not build. Such subjects come last, and have no samples.
  std::string buildLog;    ///< The end of that build's output.
  /// A hash of its variables, environment and arguments in the suite. 0 if that is not known.
  std::uint64_t settings = 0;
  std::string sources; ///< For uncommitted work, what tells whether it has been edited since.

  bool isBuilt() const { return buildError.empty(); }
};

enum class Role {
  Named,  ///< A program that the suite names. These are part of the run's fingerprint.
  Loaded, ///< A program, library or script that a sample was seen to use.
  Read,   ///< Any other file that it read, outside the system's folders.
};

/// A file that makes a subject what it is.
struct Binary {
  std::uint32_t subject = 0;
  std::string path;
  std::uint64_t hash = 0;
  Role role = Role::Named;
};

struct Workload {
  std::string name;
  std::string input;   ///< The generator with its seed and parameters, or "files".
  std::string command; ///< Unexpanded. With `input`, it says whether two runs did the same work.
  std::string unit;    ///< Of a size.
  bool hasCompileStep = false;
  bool hasRunStep = false;
  bool judgeTotal = true;   ///< False when the command picks its own amount of work.
  bool isSimulated = false; ///< An instrument counted its metric, so nothing was timed.
  std::string instrument;   ///< That one. Empty in format 1, which knew only cachegrind.
  Metric metric = metrics::cpu;
  double threshold = 0.02;
  double memoryThreshold = 0; ///< 0 where it is the same, as in format 1.
  bool judgeMemory = true;
  /// It has so many files that their sum is judged first, from few pairs of each. See
  /// judge/totals.h.
  bool isProject = false;
  std::uint32_t minSamples = 6;
  std::uint32_t maxSamples = 0;    ///< 0 for the default, which depends on the mode.
  Pairing pairing = Pairing::Auto; ///< As asked for. judge/method.h makes the choice.
  std::uint32_t cores = 1;
  bool mayUseMoreCores = false; ///< The suite left `cores` open.
  bool hasWallTimers = false;   ///< Its phases are timed by the wall's clock alone.
  double timeoutSeconds = 0;
  std::uint32_t gpus = 0;    ///< Of a Command or Run step.
  std::string compileTarget; ///< What the Compile step compiled for, if there is one.
  std::string runTarget;     ///< Where the Run step ran, if there is one.
  /// In a probe, the one series that sampling stops on. Else empty.
  std::string focusPhase;
  std::optional<Metric> focusMetric;

  /// What the step's total is judged on: a step that has no GPU falls back from device to cpu.
  Metric metricOf(Step step) const {
    return metric == metrics::device && gpusOf(step) == 0 ? metrics::cpu : metric;
  }
  double thresholdOf(Metric which) const {
    return which == metrics::memory && memoryThreshold > 0 ? memoryThreshold : threshold;
  }
  const Series* totalOf(Step step, Metric which) const {
    return intern({totalPhase(step), which, std::string(which->unit), false,
                   isSimulated && which->hardwareEvent ? Precision::Exact : Precision::Averaged,
                   judgeMemory || which != metrics::memory});
  }
  std::uint32_t gpusOf(Step step) const { return step == Step::Compile ? 0 : gpus; }
};

/// A workload's cases are adjacent, in ascending size.
struct Case {
  std::uint32_t workload = 0;
  std::uint64_t size = 0; ///< 0 for a file.
  std::string file;
  std::uint32_t shards = 1;
  bool startup = false; ///< The minimal size, which scaling subtracts. It has no verdict.
  // The noise that earlier runs saw in its duets; see judge/usual_noise.h.
  double usualSpread = 0;
  double usualDrift = 0;
  double usualFreedom = 0; ///< 0 where nothing is known.
};

struct Machine {
  std::string host;
  std::uint64_t key = 0; ///< Equal on like machines: a hash of the processors' models and topology.
  std::string cpu;
  std::uint32_t packages = 0;
  std::uint32_t cores = 0;
  std::uint32_t threads = 0;
  std::uint64_t memoryBytes = 0;
  std::string kernel;
  bool counters = false; ///< perf_event_open counts instructions here.
  std::string gpu;       ///< The model, if the run had a use for one.
  std::string gpuDriver;

  /// "Xeon with 32 cores and H100", as far as that is known.
  std::string describe() const;
  bool operator==(const Machine&) const = default;
};

/// Why a run was made. Anchors, confirmations and probes cover only part of a suite.
enum class Purpose {
  Run,     ///< `irfarm run`.
  Night,   ///< A night's head against the last one measured, or its first baseline.
  Anchor,  ///< A night's head against an older one.
  Confirm, ///< Two commits that a bisection or a change point singled out.
  Probe,   ///< A step of a bisection, sampled only until it fell on one side of a wide threshold.
  Control, ///< Two copies of one build.
};

struct Header {
  std::string id; ///< Sorts by starting time.
  std::string suite;
  std::string suitePath;
  std::string suiteText;         ///< With its secrets masked.
  std::string version;           ///< Of irfarm.
  std::uint64_t fingerprint = 0; ///< Equal when one run may resume the other.
  double started = 0;            ///< Seconds since 1970.
  double finished = absent;
  bool complete = false; ///< False if it stopped before its sampling was done.
  Purpose purpose = Purpose::Run;
  std::string repository;      ///< The folder of the one that its revisions came from.
  std::uint64_t suiteHash = 0; ///< Of its text before masking. 0 if that is not known.
  bool isNarrow = false;       ///< It was asked for only some of the suite's cases.
};

enum class FunctionKind {
  Own,
  Library, ///< Such as malloc or std::vector. Its cost is its caller's doing.
  Unnamed, ///< It stands for all code without a name.
};

struct Function {
  std::string name;
  FunctionKind kind = FunctionKind::Own;
};

/// A call stack, as a function and the stack that called it. Stack 0 is the empty one.
struct Stack {
  std::uint32_t caller = 0; ///< Comes before it.
  std::uint32_t function = 0;
};

/// How often one profiled execution was found in one stack.
struct StackCount {
  std::uint32_t caseIndex = 0;
  Step step = Step::Command;
  std::uint32_t head = 0;
  std::uint32_t subject = 0;
  std::uint32_t round = 0;
  std::uint32_t stack = 0;
  std::uint32_t samples = 0;
  double seconds = 0;
  /// The stack is a GPU's kernel, and its samples are ticks of the device's clock.
  bool isKernel = false;
  std::uint32_t registers = 0;
  std::uint32_t localBytes = 0; ///< Of a thread. Spills go there.

  Track track() const { return {caseIndex, step, head}; }
};

/// Where subjects spent their time. It comes from executions of its own, after the samples.
struct Profiles {
  std::vector<Function> functions;
  std::vector<Stack> stacks;
  std::vector<StackCount> counts;

  /// Past a million stacks, a new one counts as its deepest known caller.
  void add(const Profiles& more);
};

struct Run {
  Header header;
  std::vector<Subject> subjects;
  std::vector<Binary> binaries;
  std::vector<Workload> workloads;
  std::vector<Case> cases;
  std::vector<Machine> machines;
  std::vector<Sample> samples;
  Profiles profiles;

  const Workload& workloadOf(const Case& item) const { return workloads[item.workload]; }
  CaseKey keyOf(const Case& item) const { return {workloadOf(item).name, item.size, item.file}; }
  const Workload& workloadOf(Track track) const { return workloadOf(cases[track.caseIndex]); }
};

std::vector<Step> stepsOf(const Workload& workload);

/// The subjects that are paired with the baseline, or the baseline if it is alone.
std::vector<std::uint32_t> headsOf(const Run& run);

/// Every track that the run planned, in order.
std::vector<Track> tracksOf(const Run& run);

/// "cse 4000", or "corpus a.mlir".
std::string caseLabel(const Run& run, const Case& item);

/// Throws std::runtime_error if an index in `run` points at nothing, as in a file edited by hand.
void checkIndices(const Run& run);

double secondsSince1970();

} // namespace irfarm::model
