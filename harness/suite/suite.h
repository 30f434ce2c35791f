#pragma once

#include "harness/judge/method.h"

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
};
using Variables = std::map<std::string, Value, std::less<>>;

enum class Metric { Cpu, Wall, Instructions, Device };
using record::Pairing;
enum class PhaseFormat { None, Irfarm, MlirTiming, TimeTrace, GoogleBenchmark };
enum class Direction { Lower, Higher, Neither };
enum class Target { Auto, Host, Cuda, Simt };

/// `[measure]`, with a workload's overrides applied.
struct Measure {
  Metric metric = Metric::Cpu;
  double threshold = 0.02; ///< A fraction.
  std::uint32_t minSamples = 6;
  std::optional<std::uint32_t> maxSamples; ///< The default depends on the pairing.
  double timeoutSeconds = 120;
  std::uint64_t memoryLimitBytes = 8ULL << 30;
  Pairing pairing = Pairing::Auto;
};

struct Subject {
  std::string name;
  Variables vars;                         ///< Already expanded.
  std::map<std::string, std::string> env; ///< Already expanded.
  std::filesystem::path prefix;           ///< Absolute; the bundled tools are in its bin/.
  Command compileArgs;
  Command runArgs;
};

struct InputFile {
  std::string name;             ///< Unique in its workload, and the same on any checkout.
  std::filesystem::path path;   ///< Absolute.
  Command args;                 ///< The value of `{args}`.
  std::filesystem::path folder; ///< A compile_commands entry's working folder; else empty.
  /// The header that the entry's build precompiles, or empty. `args` no longer name it.
  std::filesystem::path precompiledHeader;
};

/// Exactly one of `generator`, `generate` and `files` is set.
struct Workload {
  std::string name;
  Measure measure;

  std::string generator;
  Command generate;
  std::vector<InputFile> files;
  std::vector<std::uint64_t> sizes; ///< Ascending and distinct; empty for files.
  std::uint32_t shards = 1;
  std::uint64_t seed = 0;
  std::map<std::string, std::string> params;
  std::string suffix; ///< Of a generated input: empty, or with its dot.

  Command command; ///< Empty for the bundled compiler and runtime.
  Command prepare;
  Command check;
  bool keepsWorkdir = false;
  /// Patterns for counters' names, with which way is better. The first that matches holds.
  std::vector<std::pair<std::string, Direction>> counters;
  PhaseFormat phases = PhaseFormat::None;
  std::uint32_t warmup = 0;
  std::optional<std::uint32_t> cores; ///< Without it, one, and several where they are used.
  std::uint32_t gpus = 0;

  Target target = Target::Auto;
  std::string stopAfter;
  Command compileArgs;
  Command runArgs;
};

/// What the workload itself says of how it can be measured.
judge::Circumstances circumstancesOf(const Workload& workload);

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
};

/// `[nightly]`
struct Nightly {
  std::string branch; ///< Empty for the one that is checked out.
  Command notify;
  std::uint32_t anchorNights = 30; ///< The age at which an anchor is replaced. 0 for no anchors.
};

struct Suite {
  std::string name;
  std::filesystem::path path;    ///< Absolute.
  std::filesystem::path folder;  ///< `{suite_dir}`, and the working folder of commands.
  std::string text;              ///< As UTF-8.
  std::string maskedText;        ///< Without its secrets, to be stored.
  std::vector<Subject> subjects; ///< Never empty: a suite that lists none has one, "default".
  std::vector<Workload> workloads;
  std::optional<Build> build;
  Nightly nightly;
};

/// Reads and checks a suite. `defaultPrefix` is the `{prefix}` of a subject that sets none.
/// Throws InputError with file, line, key and the nearest valid name.
Suite loadSuite(const std::filesystem::path& path, const std::filesystem::path& defaultPrefix);

/// The subjects that the suite lists, which may be none, with `prefix` as each one's `{prefix}`.
std::vector<Subject> listedSubjectsAt(const Suite& suite, const std::filesystem::path& prefix);

/// The commented suite that `irfarm init` writes.
std::string starterSuite();

} // namespace irfarm::suite
