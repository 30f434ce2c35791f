#pragma once

// A *history* is what a store says about each series over time. The commits of one suite are the
// *points* of a *line*. Each run paired two points, and chaining those ratios gives a series'
// *trend*: a level at each point. A *change* is where a trend moved, and is *confirmed* once its
// two commits have been paired directly. docs/history.md has the method.

#include "harness/base/stats/estimate.h"
#include "harness/inquire/history/acknowledgements.h"
#include "harness/store/store.h"

#include <array>
#include <set>

namespace irfarm::history {

/// A commit, or in an unpaired line whatever one run measured.
struct Point : model::Subject {
  /// Commits from the root of the line to it, or to the merge that brought it in. 0 if unknown.
  std::uint64_t position = 0;
  bool isMerged = false; ///< A bisection found it on a merged branch. It has no level.
};

struct TrendKey : model::CaseKey {
  std::string variant;
  const model::Series* measure = nullptr;

  auto operator<=>(const TrendKey&) const = default;
};

struct Level {
  std::uint32_t point = 0;
  double value = 0; ///< In the series' unit.
};

struct Trend : TrendKey {
  double threshold = 0;
  /// Levels compare only within a stretch. One ends at a gap, or where the work changed.
  std::vector<std::vector<Level>> stretches;
  std::set<std::string> formerNames; ///< Of its workload.
};

enum class Kind { Jump, Creep, Failure };
enum class Status { Confirmed, Unconfirmed, Refuted };

/// Something that happened to a series after the point `from`, and by the point `to`.
struct Change {
  std::uint32_t series = 0;
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  Kind kind = Kind::Jump;
  Status status = Status::Unconfirmed;
  bool isRegression = false;
  std::array<double, 2> level{model::absent, model::absent}; ///< Before and after.
  std::optional<stats::Estimate> logRatio;
  bool exact = false;
  std::string run;           ///< Whose direct pair confirms or refutes it.
  bool isRemeasured = false; ///< A Confirm run has paired its two commits.
  std::string note;
  std::optional<Acknowledgement> accepted;
  std::optional<std::uint32_t> undoneAt; ///< The point where a regression's level came back.

  bool alarms() const { return isRegression && status == Status::Confirmed && !accepted; }
};

/// Two neighbouring points whose levels cannot be compared.
struct Gap {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  /// Those whose input or command changed. If there are none, no pairs connect the two points.
  std::vector<std::string> workloads;
};

enum class Order { Git, Depth, Date, Run };

/// The series of one suite that share an order.
struct Line {
  std::string suite;
  std::string suitePath;
  fs::path repository; ///< The one that has its commits, or empty.
  bool isPaired = true;
  Order order = Order::Git;
  std::string machine;       ///< The one type that an unpaired line ran on.
  std::vector<Point> points; ///< Oldest first.
  std::vector<Trend> series;
  std::vector<Change> changes; ///< Newest first; those between the same points are adjacent.
  std::vector<Gap> gaps;
  std::vector<std::string> notes;

  /// Whether `to` is the only commit that a change between the two can have come from.
  bool isOneCommit(std::uint32_t from, std::uint32_t to) const {
    const Point& older = points[from];
    const Point& newer = points[to];
    // Depths from shallow clones compare only within a run, as a merged commit's and its parent's.
    if (older.isMerged || newer.isMerged)
      return newer.depth == older.depth + 1;
    return older.position > 0 && newer.position == older.position + 1;
  }
};

struct History {
  std::string store;
  std::vector<Line> lines;
  std::vector<Acknowledgement> acknowledgements;
  std::vector<std::string> notes;

  /// Whether a confirmed regression is not acknowledged.
  bool alarms() const;
};

/// Empty members select everything.
struct Query {
  std::string suite;
  std::string branch; ///< By default the line of the newest night, or else what is checked out.
  std::vector<std::string> only; ///< See CaseKey::matches.
  std::size_t nights = 0;        ///< Goes back only this many.
};

/// Throws InputError if the store is not there, or the query names what it lacks.
History buildHistory(const store::Store& store, const Query& query);

/// Two commits whose direct pair would settle some change points.
struct Unconfirmed {
  std::string base;
  std::string head;
  std::string variant;
  std::vector<std::string> workloads;
  std::set<std::string> known; ///< Workloads with a confirmed regression among those commits.
};

/// Newest first. Leaves out accepted steps, and what a Confirm run already failed to settle.
std::vector<Unconfirmed> unconfirmed(const History& history);

/// The `irfarm run` that pairs two points of a paired line, on all workloads if `only` is empty.
std::string pairingCommand(const History& history, const Line& line, std::uint32_t from,
                           std::uint32_t to, const std::string& variant, const std::string& only);

} // namespace irfarm::history
