#pragma once

// The judge turns a run's samples into a *comparison* of two subjects, BASE and HEAD. That has a
// *row* for each series of each case, with a ratio, its interval and a verdict. Verdicts are never
// stored: they are worked out whenever a run is read. The same code says whether a case needs more
// samples (sampling.h) and how its pairs are taken (method.h).

#include "harness/base/stats/scaling.h"
#include "harness/judge/finding.h"
#include <memory>

namespace irfarm::judge {

/// A subject, in the run that measured it.
struct MeasuredSubject {
  const Evidence* evidence = nullptr;
  std::uint32_t subject = 0;

  const model::Run& run() const { return evidence->run(); }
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
  model::Status status;
  std::uint32_t shard;
  model::Failure detail;
};

struct Explanation; ///< See causes.h.

/// One series of one case.
struct Row : Finding, model::CaseKey {
  double threshold = 0;
  model::Step step = model::Step::Command;
  std::array<bool, 2> lowerBound{}; ///< That side timed out at its `level`.
  std::vector<SubjectFailure> failures;
  std::shared_ptr<const Explanation> explanation; ///< Null unless its case was profiled.
};

/// Opens the note of a program that nobody asked to run, and that seeded inputs could not.
inline constexpr std::string_view notRunNote = "compiled and not run, because ";

/// Whether its verdict counts towards the comparison's.
inline bool counts(const Row& row) {
  return !row.isCovered || row.verdict != stats::Verdict::Inconclusive;
}

/// Whether a side failed, or lacks the series.
bool isBroken(const Row& row);

/// A subject that failed now and then in one case, and worked when it was tried again.
struct Flake {
  std::string caseLabel;
  std::string subject;
  std::uint32_t failures = 0;
  std::uint32_t executions = 0;
  model::Failure last;
};

/// One series of one workload, across its sizes.
struct ScalingRow : stats::Scaling {
  std::string workload;
  const model::Series* series = nullptr;
  std::string note;
  model::Step step = model::Step::Command;
  std::array<std::uint64_t, 2> topSizes{}; ///< The ends of its upper step.
  std::shared_ptr<const Explanation> explanation;
};

/// The one list of verdicts that summaries, tables and the exit status all come from.
struct Comparison {
  std::string base;
  std::string head;
  std::string suite;
  std::string suitePath;           ///< Empty unless one suite file can measure both subjects again.
  std::array<std::string, 2> runs; ///< The id of each side's run.
  std::array<model::Subject, 2> subjects;
  Basis basis = Basis::Paired;
  bool stoppedEarly = false;
  std::vector<Row> rows;     ///< Each has a verdict.
  std::vector<Row> unjudged; ///< None has.
  std::vector<Row> totals;   ///< Sums over cases; see totals.h.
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
  /// Whether some row or total `looksWorse`, which is no pass.
  bool probablyRegressed() const;
};

/// Throws InputError if the two ran apart on unlike machines.
Comparison compare(MeasuredSubject base, MeasuredSubject head);

} // namespace irfarm::judge
