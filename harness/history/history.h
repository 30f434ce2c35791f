#pragma once

// What a store says about each series over time. docs/history.md explains how it is worked out.

#include "harness/history/acknowledgements.h"
#include "harness/stats/estimate.h"
#include "harness/store/store.h"

#include <array>
#include <set>

namespace irfarm::history {

/// A commit, or in an unpaired line whatever one run measured.
struct Point : record::Subject {
  /// Commits from the root of the line to it, or to the merge that brought it in. 0 if unknown.
  std::uint64_t position = 0;
  bool isMerged = false; ///< A bisection found it on a merged branch. It has no level.
};

struct SeriesKey {
  std::string variant;
  std::string workload;
  std::uint64_t size = 0; ///< 0 for a file.
  std::string file;
  const record::Series* measure = nullptr;

  std::string caseLabel() const { return size > 0 ? std::to_string(size) : file; }
  auto operator<=>(const SeriesKey&) const = default;
};

struct Level {
  std::uint32_t point = 0;
  double value = 0; ///< In the series' unit.
};

struct Series : SeriesKey {
  double threshold = 0;
  /// Levels compare only within a stretch. One ends at a gap, or where the work changed.
  std::vector<std::vector<Level>> stretches;
  std::set<std::string> formerNames; ///< Of its workload.
};

enum class Kind { Step, Creep, Failure };
enum class Status { Confirmed, Unconfirmed, Refuted };

/// Something that happened to a series after the point `from`, and by the point `to`.
struct Change {
  std::uint32_t series = 0;
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  Kind kind = Kind::Step;
  Status status = Status::Unconfirmed;
  bool isRegression = false;
  std::array<double, 2> level{record::absent, record::absent}; ///< Before and after.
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
  bool isPaired = true;
  Order order = Order::Git;
  std::string machine;       ///< The one type that an unpaired line ran on.
  std::vector<Point> points; ///< Oldest first.
  std::vector<Series> series;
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
  std::string only;   ///< See `selects`.
};

/// Throws InputError if the store is not there, or the query names what it lacks.
History buildHistory(const store::Store& store, const Query& query);

/// Two commits whose direct pair would settle some change points.
struct Unconfirmed {
  std::string base;
  std::string head;
  std::string variant;
  std::vector<std::string> workloads;
};

/// Newest first. Leaves out accepted steps, and what a Confirm run already failed to settle.
std::vector<Unconfirmed> unconfirmed(const History& history);

/// The `irfarm run` that pairs two points of a paired line, on all workloads if `only` is empty.
std::string pairingCommand(const History& history, const Line& line, std::uint32_t from,
                           std::uint32_t to, const std::string& variant, const std::string& only);

} // namespace irfarm::history
