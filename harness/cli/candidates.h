#pragma once

// Finds the runs and subjects that `compare` is asked for.

#include "harness/cli/commands.h"
#include "harness/store/store.h"

#include <set>

namespace irfarm::cli {

/// The one of `hashes` that is `start`, or begins with its four or more digits. Throws InputError
/// if several do.
std::optional<std::string> completeHash(const std::string& start,
                                        const std::set<std::string>& hashes);

/// What BASE or HEAD stands for.
struct Wanted {
  std::string text;
  std::string commit;
  std::optional<std::string> variant; ///< Absent for a bare revision.

  /// The subjects of `run` that it names, or failing that, that have its commit.
  std::vector<std::uint32_t> subjectsIn(const record::Run& run) const;
};

/// The runs of a store that the options allow. Of most runs, only the subjects' names are read.
class Candidates {
public:
  explicit Candidates(const CompareOptions& options);

  /// A subject's name, or else a revision or NAME@REV. Throws InputError if no run has it.
  Wanted resolve(const std::string& text);

  /// The newest that holds all of `wanted`. An anchor's or a confirmation's run serves only if no
  /// whole one does, and then one that was never published.
  std::optional<record::Run> newestWith(const std::vector<Wanted>& wanted,
                                        const std::string& suite = "");
  record::Run require(const Wanted& wanted, const std::string& suite = "");

  /// A run that was killed is newer than one returned, so a gate must not pass on the older.
  bool passedKilledRun = false;

private:
  /// Reads the entry's outline, if that is still to do.
  bool allows(store::Entry& entry);
  const record::Subject* newestSubject(const std::function<bool(const record::Subject&)>& matches);
  std::optional<std::string> commitOf(const std::string& revision);
  [[noreturn]] void failToFind(const std::string& text, const std::string& suite);

  const CompareOptions& options;
  store::Store store;
  std::vector<store::Entry> entries;
};

} // namespace irfarm::cli
