#pragma once

#include "harness/judge/finding.h"
#include "harness/stats/scaling.h"

namespace irfarm::judge {

/// A subject, in the run that measured it.
struct Party {
  const Evidence* evidence = nullptr;
  std::uint32_t subject = 0;

  const record::Run& run() const { return evidence->run(); }
  const std::string& name() const { return run().subjects[subject].name; }
};

/// How the two subjects were measured.
enum class Basis {
  Paired,   ///< Against each other.
  Chained,  ///< Each against a third in one run, or through a chain of pairs.
  Unpaired, ///< In different runs.
  Alone,    ///< There is one subject.
};

struct SubjectFailure {
  std::string subject;
  record::Status status;
  std::uint32_t shard;
  record::Failure detail;
};

/// One series of one case.
struct Row : Finding {
  std::string workload;
  std::uint64_t size = 0; ///< 0 for a file.
  std::string file;
  double threshold = 0;
  std::array<bool, 2> lowerBound{}; ///< That side timed out at its `level`.
  std::vector<SubjectFailure> failures;
};

/// Whether a side failed, or lacks the series.
bool isBroken(const Row& row);

/// A subject that failed now and then in one case, and worked when it was tried again.
struct Flake {
  std::string caseLabel;
  std::string subject;
  std::uint32_t failures = 0;
  std::uint32_t executions = 0;
  record::Failure last;
};

/// One series of one workload, across its sizes.
struct ScalingRow : stats::Scaling {
  std::string workload;
  const record::Series* series = nullptr;
  std::string note;
};

/// The one list of verdicts that summaries, tables and the exit status all come from.
struct Comparison {
  std::string base;
  std::string head;
  std::string suite;
  std::string suitePath;           ///< Empty unless one suite file can measure both subjects again.
  std::array<std::string, 2> runs; ///< The id of each side's run.
  std::array<record::Subject, 2> subjects;
  Basis basis = Basis::Paired;
  bool stoppedEarly = false;
  std::vector<Row> rows;     ///< Each has a verdict.
  std::vector<Row> unjudged; ///< None has.
  std::vector<ScalingRow> scaling;
  std::vector<Flake> flakes;
  std::vector<std::string> notes;
  /// Why the evidence may not be the newest, or of the subjects as they are now. `notes` has them
  /// too.
  std::vector<std::string> doubts;
  struct Accepted {
    std::string commit;
    std::string from;
    std::string only;
    std::string reason;
  };
  std::vector<Accepted> acknowledged; ///< Of the commits between the two.

  stats::Verdict verdict() const;
  /// Whether a case failed on either side or is missing, the run stopped early, or there is a
  /// doubt.
  bool incomplete() const;
};

/// Throws InputError if the two ran apart on unlike machines.
Comparison compare(Party base, Party head);

} // namespace irfarm::judge
