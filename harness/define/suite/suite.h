#pragma once

// A *suite* is the TOML file in which a user says what to measure: *subjects*, which are the builds
// under test, and *workloads*, which are inputs with a command. This folder reads and checks one.
// plan/ then turns it into an experiment.

#include "harness/judge/method.h"
#include "harness/readers/readers.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace irfarm::suite {

/// An argument list. In a suite its words may hold `{variables}`; see variables.h.
using Command = std::vector<std::string>;

/// A variable's value. A list that stands alone in a word expands to several arguments.
struct Value {
  std::vector<std::string> items; ///< Exactly one unless `isList`.
  bool isList = false;
  bool isTemplate = false; ///< Of a list whose items hold variables themselves.
};
using Variables = std::map<std::string, Value, std::less<>>;

using model::Metric;
using model::Pairing;

enum class Direction { Lower, Higher, Neither };
enum class Target { Auto, Host, Cuda, Simt };

/// `[measure]`, with a workload's overrides applied.
struct Measure {
  Metric metric = metrics::cpu;
  double threshold = 0.02; ///< A fraction.
  std::uint32_t minSamples = 6;
  std::optional<std::uint32_t> maxSamples; ///< The default depends on the pairing.
  double timeoutSeconds = 120;
  std::uint64_t memoryLimitBytes = 8ULL << 30;
  Pairing pairing = Pairing::Auto;
  std::optional<double> memoryThreshold; ///< By default 5%, or `threshold` if that is more.
  bool judgesMemory = true;
  bool isMinSamplesChosen = false;
};

/// The names that `metric` may have.
std::vector<std::string> metricChoices();

struct SubjectSpec {
  std::string name;
  Variables vars;                         ///< Already expanded.
  std::map<std::string, std::string> env; ///< Already expanded.
  std::filesystem::path prefix;           ///< Absolute; the bundled tools are in its bin/.
  Command compileArgs;
  Command runArgs;
};

/// How the bundled runtime calls a user's program. Whatever is left out is worked out.
struct Call {
  std::string function;
  std::vector<std::filesystem::path> inputs; ///< Absolute, and like `expected`, may hold {replica}.
  std::vector<std::filesystem::path> expected;
  std::optional<double> rtol;
  std::optional<double> atol;

  bool isGiven() const { return *this != Call(); }
  /// Its inputs and expected results, for each replica.
  std::vector<std::filesystem::path> files(std::uint32_t replicas) const;

  auto operator<=>(const Call&) const = default;
};

struct InputFile {
  std::string name;             ///< Unique in its workload, and the same on any checkout.
  std::filesystem::path path;   ///< Absolute.
  Command args;                 ///< The value of `{args}`.
  std::filesystem::path folder; ///< A compile_commands entry's working folder; else empty.
  /// The header that the entry's build precompiles, or empty. `args` no longer name it.
  std::filesystem::path precompiledHeader;
  Call call;
};

/// The part of a workload that ranks need, to make an input and to run commands on it.
struct Procedure {
  Measure measure;
  std::string generator;
  Command generate;
  std::uint64_t seed = 0;
  std::map<std::string, std::string> params;
  std::string suffix; ///< Of a generated input: empty, or with its dot.
  Command prepare;
  Command check;
  bool keepsWorkdir = false;
  /// Patterns for counters' names, with which way is better. The first that matches holds.
  std::vector<std::pair<std::string, Direction>> counters;
  std::string phases; ///< The name of a reader, or empty.
  std::uint32_t warmup = 0;
  std::uint32_t replicas = 1; ///< Of the bundled runtime.

  const readers::Reader* reader() const { return readers::findReader(phases); }
};

/// Exactly one of `generator`, `generate` and `files` is set.
struct WorkloadSpec : Procedure {
  std::string name;
  std::vector<InputFile> files;
  std::vector<std::uint64_t> sizes; ///< Ascending and distinct; empty for files.
  std::uint32_t shards = 1;
  Command command;                    ///< Empty for the bundled compiler and runtime.
  std::optional<std::uint32_t> cores; ///< Without it, one, and several where they are used.
  std::uint32_t gpus = 0;

  // For the bundled compiler and runtime.
  Target target = Target::Auto;
  std::string stopAfter;
  Command compileArgs;
  Command runArgs;
};

/// What the workload itself says of how it can be measured.
judge::Circumstances circumstancesOf(const WorkloadSpec& workload);

/// `[build]`, which makes a subject of a revision.
struct Build {
  std::string repo;
  Command command;
  double timeoutSeconds = 4 * 3600;
  std::filesystem::path cache; ///< Absolute, or empty for the default.
  std::uint64_t cacheBytes = 20ULL << 30;
  bool isIncremental = false;
  std::map<std::string, std::string> env;    ///< Already expanded.
  Command toolchain;                         ///< Already expanded. Its output is part of the key.
  std::vector<std::filesystem::path> inputs; ///< Absolute. Their content is part of the key.
  bool fetches = true; ///< Where `repo` is a URL. No key sets it, but `--no-fetch` does.
};

/// `[nightly]`
struct Nightly {
  std::string branch; ///< Empty for the one that is checked out.
  Command notify;
  std::uint32_t anchorNights = 30; ///< The age at which an anchor is replaced. 0 for no anchors.
  double huntSeconds = 0;
};

/// `[hunt]`
struct Hunt {
  std::string language;
  Command command;                 ///< With {pass}.
  std::vector<std::string> passes; ///< Empty for all that the tool lists.
  WorkloadSpec idle;               ///< The command without a pass, on the smallest input.
  double hangSeconds = 5;

  Command commandFor(const std::string& pass) const;
  /// The workload that a finding's name stands for. Nothing if it is no such name.
  std::optional<WorkloadSpec> workloadOf(const std::string& name) const;
};

/// As "gvn@llvm:seq.load@4000".
std::string findingName(const std::string& pass, const std::string& shape, std::uint64_t size);

struct Suite {
  std::string name;
  std::filesystem::path path;        ///< Absolute.
  std::filesystem::path folder;      ///< `{suite_dir}`, and the working folder of commands.
  std::string text;                  ///< As UTF-8.
  std::string maskedText;            ///< Without its secrets, to be stored.
  std::vector<SubjectSpec> subjects; ///< Never empty: a suite that lists none has one, "default".
  std::vector<WorkloadSpec> workloads;
  std::optional<Build> build;
  Nightly nightly;
  std::optional<Hunt> hunt;
};

/// Reads and checks a suite. `defaultPrefix` is the `{prefix}` of a subject that sets none.
/// Throws InputError with file, line, key and the nearest valid name.
Suite loadSuite(const std::filesystem::path& path, const std::filesystem::path& defaultPrefix);

/// The subjects that the suite lists, which may be none, with `prefix` as each one's `{prefix}`.
std::vector<SubjectSpec> listedSubjectsAt(const Suite& suite, const std::filesystem::path& prefix);

/// The commented suite that `irfarm init` writes.
std::string starterSuite();

} // namespace irfarm::suite
