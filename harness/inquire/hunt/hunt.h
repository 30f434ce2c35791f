#pragma once

// A *hunt* searches passes and shapes for compile time that grows faster than the input. Rank 0's
// *strategy* picks what to try from all that has been tried, ranks measure (lab/probe), and their
// reports go into a journal in the store. A hunt is the sum of those reports. It starts with the
// findings of the hunt before it, and checks them again first.

#include "harness/lab/probe/probe.h"

#include <map>

namespace irfarm::hunt {

/// Since the hunt before.
enum class Status { New, Worse, Same, Unchecked, Mended };
const char* nameOf(Status status);

struct Entry : probe::Finding {
  Status status = Status::New;
};

struct Header {
  std::string id; ///< Sorts by starting time.
  std::string suite;
  std::string suitePath;
  std::string language;
  std::uint64_t lineage = 0;     ///< Equal when one hunt's findings are the other's starting point.
  std::uint64_t fingerprint = 0; ///< Equal when one may resume the other.
  std::uint64_t seed = 0;
  double budgetSeconds = 600;
  std::vector<model::Subject> subjects; ///< HEAD, after BASE if there is one.
  std::vector<std::string> passes;
  bool arePassesChosen = false; ///< By the suite.
  std::vector<probe::Finding> inherited;
};

/// One pass on one shape.
struct Trial : probe::Screening {
  std::string shape;
};

struct Hunt {
  explicit Hunt(Header start);

  /// `secondsSoFar` counts all the jobs that this hunt has had.
  void add(const probe::Report& report, double secondsSoFar);

  /// What got slower, and then by the size of input that would take ten seconds. The mended come
  /// last.
  std::vector<Entry> ranked() const;
  /// Of the passes that never ran to their end, the last message. It is empty for one not tried.
  std::map<std::string, std::string> unmeasuredPasses() const;
  /// Of the passes that took time in HEAD and that BASE never ran, its last message.
  std::map<std::string, std::string> uncomparedPasses() const;
  /// Whether it used its budget, and measured and compared all that the suite named.
  bool isComplete() const;

  Header header;
  std::vector<Entry> entries;
  std::vector<probe::Breakage> breakages; ///< One for each pass.
  std::vector<Trial> trials;
  std::set<std::string> refusedShapes;
  std::set<std::string> rechecked; ///< The names of inherited findings.
  double seconds = 0;
  bool isFinished = false;

private:
  void addRecheck(const probe::Report& report);
};

} // namespace irfarm::hunt
