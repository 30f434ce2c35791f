#pragma once

#include "harness/base/support/files.h"
#include "harness/lab/git/graph.h"
#include "harness/model/run.h"

namespace irfarm::history {

/// That the regressions of a commit, or of a range, are known and accepted.
struct Acknowledgement {
  std::string commit;
  std::string only; ///< See CaseKey::matches.
  std::string reason;
  std::uint64_t depth = 0; ///< Of the commit, which places it when the repository is not there.
  double date = model::absent;
  std::string from; ///< The commit before a range that ends with `commit`. Empty for one alone.
  std::uint64_t fromDepth = 0;
  /// False in format 1, where one commit also accepted any unbisected range that held it.
  bool isExact = false;

  /// Whether it is for that commit.
  bool includes(const git::Graph& graph, const std::string& other) const;
};

/// Those of a store. Each is a file of its own, so jobs that share the store need no lock.
class Acknowledgements {
public:
  /// The store need not exist. A damaged file acknowledges nothing.
  explicit Acknowledgements(const fs::path& store);

  const std::vector<Acknowledgement>& all() const { return items; }
  /// One message for each file that could not be read.
  const std::vector<std::string>& problems() const { return unreadable; }

  /// Replaces one with the same commits and glob.
  void add(Acknowledgement item);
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
