#pragma once

#include "harness/record/record.h"
#include "harness/support/files.h"

namespace irfarm::history {

/// As `run --only`: `glob` is empty, or matches WORKLOAD or WORKLOAD/CASE.
bool selects(const std::string& glob, const std::string& workload, const std::string& caseLabel);

/// That a commit's regressions are known and accepted.
struct Acknowledgement {
  std::string commit;
  std::string only; ///< See `selects`.
  std::string reason;
  std::uint64_t depth = 0; ///< Of the commit, which places it when the repository is not there.
  double date = record::absent;
};

/// Those of a store. Each is a file of its own, so jobs that share the store need no lock.
class Acknowledgements {
public:
  /// The store need not exist. A damaged file acknowledges nothing.
  explicit Acknowledgements(const fs::path& store);

  /// `commit` is a full hash, and `caseLabel` a size or a file.
  bool covers(const std::string& commit, const std::string& workload,
              const std::string& caseLabel) const;

  const std::vector<Acknowledgement>& all() const { return items; }
  /// One message for each file that could not be read.
  const std::vector<std::string>& problems() const { return unreadable; }

  /// Replaces one with the same commit and glob.
  void add(const Acknowledgement& item);
  /// Removes the commit's with that glob, or all of them if it is empty. Returns how many.
  std::size_t remove(const std::string& commit, const std::string& only);

private:
  fs::path pathOf(const Acknowledgement& item) const;

  fs::path folder;
  std::vector<Acknowledgement> items;
  std::vector<fs::path> paths; ///< Of each item.
  std::vector<std::string> unreadable;
};

} // namespace irfarm::history
