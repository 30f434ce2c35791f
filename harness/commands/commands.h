#pragma once

// One function for each of irfarm's commands. It takes the options that cli/ has parsed, calls the
// folders that do the work, writes the result, and returns the exit status. It throws InputError
// for bad usage or input.

#include "harness/base/support/error.h"
#include "harness/define/plan/plan.h"
#include "harness/inquire/ab/ab.h"
#include "harness/inquire/gate/gate.h"
#include "harness/inquire/history/history.h"

namespace irfarm::commands {

inline constexpr const char* defaultStore = "results";

/// What every command that measures takes.
struct JobOptions {
  std::string suite;
  std::uint32_t ranks = 0; ///< 0 unless -n was given.
  std::string store = defaultStore;
  plan::Selection selection;
  std::string deadline;
  bool explains = true;
  bool noFetch = false;
  bool isHunt = false;                ///< So the suite's workloads play no part.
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
  bool improvement = false;
  bool fresh = false;
  std::string format = "text";
  std::string output;
};
int bisect(const BisectOptions& options);

struct NightlyOptions : JobOptions {
  std::string branch;
  std::string cluster;
  bool noWait = false;
  bool strict = false;
  std::string format = "text";
  std::string output;
};
int nightly(const NightlyOptions& options, const std::vector<GivenOption>& given);

/// How a comparison is written, and how it ends.
struct ReportOptions {
  bool strict = false;
  bool all = false;
  std::string format = "text";
  std::string output;
};

struct AbOptions : ReportOptions, ab::Settings {
  bool explains = true;
};
int ab(const AbOptions& options);

struct CompareOptions : ReportOptions, gate::Question {};
int compare(const CompareOptions& options);

struct ExplainOptions : gate::Question {
  std::vector<std::string> only;
  std::string format = "text";
  std::string output;
};
int explain(const ExplainOptions& options);

struct ReproOptions : gate::Question {
  std::vector<std::string> only;
  std::string folder;
  bool shrinks = false;
};
int repro(const ReproOptions& options);

struct HistoryOptions : history::Query {
  std::string store = defaultStore;
  bool all = false;
  bool check = false;
  std::string format = "text";
  std::string output;
};
int showHistory(const HistoryOptions& options);

struct AcknowledgeOptions {
  std::string commit;
  std::string store = defaultStore;
  std::vector<std::string> only;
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

} // namespace irfarm::commands
