#pragma once

// What a run leaves behind: its plan and its raw samples. Nothing here is a verdict.

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace irfarm::record {

/// The value of whatever was not measured.
inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();

/// A workload's own command is `Command`; a bundled workload has the other two.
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
};

enum class Pairing { Auto, Duet, Interleaved };

enum class Status {
  Ok,
  Failed, ///< It crashed, exited with an error, flooded its output or left a process running.
  Timeout,
  OutOfMemory,
  WrongAnswer,
  Unreadable, ///< It succeeded, but its phase report did not parse.
  NoInput,    ///< The input could not be made, which is no subject's fault.
  NoOutput,   ///< It succeeded without writing the {output} that it was given.
};

enum class Precision {
  Timer,    ///< One reading of a clock: meaningless when very short.
  Averaged, ///< Noisy, but at any magnitude.
  Exact,    ///< The same on every execution.
};

/// A quantity that samples have a value for.
struct Series {
  std::string phase;  ///< Or a counter's name.
  std::string metric; ///< cpu, wall, device, instructions, memory or counter.
  std::string unit;
  bool higherIsBetter = false;
  Precision precision = Precision::Timer;
  bool isJudged = true; ///< False for one that is only shown, since a change in it may be harmless.

  auto operator<=>(const Series&) const = default;
};

/// The one copy of `series`, which lives as long as the process. Thread-safe.
const Series* intern(const Series& series);

/// The counter that irfarm adds for a command's {output}.
inline constexpr const char* outputSize = "output size";

/// A benchmark that gave no time has a reading of 1 with one of these metrics instead.
inline constexpr const char* skippedMetric = "skipped";
inline constexpr const char* errorMetric = "error";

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

/// One measured execution. The samples of a pair differ in `subject` and share all above it.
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
  bool fitsCache = false; ///< It was watched, and all its memory leaves room for a partner's in L2.
  double started = 0;     ///< Seconds since 1970.
  // After a timeout these are lower bounds.
  double cpuSeconds = absent;
  double wallSeconds = absent;
  double blockedSeconds = absent;
  double peakRssBytes = absent;
  double instructions = absent;
  double cycles = absent;
  double deviceSeconds = absent; ///< Summed over the phases that it reported.
  std::vector<Reading> readings;
  /// When `status` is Ok, its message has a line "NAME: why" for each benchmark that gave no time.
  Failure failure;

  bool hasFailure() const { return status != Status::Ok || !failure.message.empty(); }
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
  bool bundled = false;
  bool executes = false;   ///< A bundled workload that has a Run step.
  bool judgeTotal = true;  ///< False when the command picks its own amount of work.
  bool cachegrind = false; ///< Instructions were simulated, so nothing was timed.
  std::string metric = "cpu";
  double threshold = 0.02;
  std::uint32_t minSamples = 6;
  std::uint32_t maxSamples = 0;    ///< 0 for the default, which depends on the mode.
  Pairing pairing = Pairing::Auto; ///< As asked for. judge/method.h makes the choice.
  std::uint32_t cores = 1;
  bool mayUseMoreCores = false; ///< The suite left `cores` open.
  bool hasWallTimers = false;   ///< Its phases are timed by the wall's clock alone.
  double timeoutSeconds = 0;
  std::uint32_t gpus = 0;    ///< Of a Command or Run step.
  std::string compileTarget; ///< What the bundled compiler was measured for.
  std::string runTarget;     ///< Where the bundled runtime ran. Empty if it did not.
  /// In a probe, the one series that sampling stops on. Else empty.
  std::string focusPhase;
  std::string focusMetric;

  /// What the step's total is judged on: a step that has no GPU falls back from device to cpu.
  std::string metricOf(Step step) const {
    return metric == "device" && gpusOf(step) == 0 ? "cpu" : metric;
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

  bool operator==(const Machine&) const = default;
};

/// Why a run was made. Those after `Night` cover only part of a suite, or one commit twice.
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

struct Run {
  Header header;
  std::vector<Subject> subjects;
  std::vector<Binary> binaries;
  std::vector<Workload> workloads;
  std::vector<Case> cases;
  std::vector<Machine> machines;
  std::vector<Sample> samples;

  const Workload& workloadOf(const Case& item) const { return workloads[item.workload]; }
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

} // namespace irfarm::record
