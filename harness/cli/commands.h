#pragma once

// Each command returns its exit status, and throws InputError for bad usage or input.

#include "harness/plan/plan.h"
#include "harness/support/error.h"

#include <array>

namespace irfarm::cli {

inline constexpr const char* defaultStore = "results";

/// What every command that measures takes.
struct JobOptions {
  std::string suite;
  std::uint32_t ranks = 0; ///< 0 unless -n was given.
  std::string store = defaultStore;
  plan::Selection selection;
  std::string deadline;
  std::vector<std::string> arguments; ///< The whole command line, for mpirun to repeat.
};

struct RunOptions : JobOptions {
  std::vector<std::string> revisions;
  bool resume = false;
  bool dryRun = false;
};
int run(const RunOptions& options);

struct GivenOption {
  std::string name;                 ///< The long one, with its dashes.
  std::optional<std::string> value; ///< A flag has none.
};
/// `given` is `options` as the user wrote them, for the job to repeat.
int submit(const RunOptions& options, const std::string& profile,
           const std::vector<GivenOption>& given);

struct BisectOptions : JobOptions {
  std::string good;
  std::string bad;
  bool firstParent = false;
  bool fresh = false;
  std::string format = "text";
  std::string output;
};
int bisect(const BisectOptions& options);

struct NightlyOptions : JobOptions {
  std::string branch;
  std::string cluster;
  bool noFetch = false;
  bool noWait = false;
  bool strict = false;
};
int nightly(const NightlyOptions& options, const std::vector<GivenOption>& given);

/// How a comparison is written, and how it ends.
struct ReportOptions {
  bool strict = false;
  bool all = false;
  std::string format = "text";
  std::string output;
};

struct AbOptions : ReportOptions {
  std::array<std::string, 2> commands;
  suite::Measure measure;
  std::optional<std::uint32_t> minSamples;
  std::uint32_t warmup = 1;
  std::optional<std::uint32_t> cores;
  std::string prepare;
  std::string store; ///< Empty to keep nothing.
  std::vector<std::string> arguments;
};
int ab(const AbOptions& options);

struct CompareOptions : ReportOptions {
  std::string base;
  std::string head;
  std::string store = defaultStore;
  std::string run;
  std::string suite;
};
int compare(const CompareOptions& options);

struct HistoryOptions {
  std::string store = defaultStore;
  std::string suite;
  std::string branch;
  std::string only;
  bool all = false;
  bool check = false;
  std::string format = "text";
  std::string output;
};
int showHistory(const HistoryOptions& options);

struct AcknowledgeOptions {
  std::string commit;
  std::string store = defaultStore;
  std::string only;
  std::string reason;
  bool undo = false;
};
int acknowledge(const AcknowledgeOptions& options);

struct GenerateOptions {
  std::string family;
  std::optional<std::uint64_t> size;
  std::uint64_t seed = 0;
  std::string shard = "0/1";
  std::vector<std::string> params;
  std::string output;
  std::string reference;
  bool list = false;
};
int generate(const GenerateOptions& options);

/// Becomes a command, under a subject's `env`. Reports use it in place of those values.
int runWithEnv(std::vector<std::string> arguments);

int list(const std::string& store);
int init(const std::string& file);
int doctor();

} // namespace irfarm::cli
