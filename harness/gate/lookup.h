#pragma once

// Finds the runs and subjects that `compare` is asked for.

#include "harness/gate/gate.h"
#include "harness/store/store.h"

#include <set>

namespace irfarm::gate {

/// The one of `hashes` that is `start`, or begins with its four or more digits. Throws InputError
/// if several do.
std::optional<std::string> completeHash(const std::string& start,
                                        const std::set<std::string>& hashes);

/// What BASE or HEAD stands for.
struct Wanted {
  std::string text;
  std::string commit;
  std::optional<std::string> variant; ///< Absent for a bare revision.
  bool isOfAnyCommit = false;         ///< The name alone counts.

  /// The subjects of `run` that it names, or failing that, that have its commit.
  std::vector<std::uint32_t> subjectsIn(const record::Run& run) const;
  /// The revision, as in "main" or "O2@main".
  std::string revision() const {
    return variant && text.starts_with(*variant + "@") ? text.substr(variant->size() + 1) : text;
  }
};

/// The runs of a store that the question allow. Of most runs, only the subjects' names are read.
class Lookup {
public:
  Lookup(const Question& question, const std::function<void(const std::string&)>& warn);

  /// A subject's name, or else a revision or NAME@REV. Throws InputError if no run has it.
  Wanted resolve(const std::string& text);

  /// Outlines of those that hold all of `wanted`, newest first. They last as long as this object.
  std::vector<const store::Entry*> runsWith(const std::vector<Wanted>& wanted,
                                            const std::string& suite = "");
  /// Nothing if it is damaged.
  std::shared_ptr<const Loaded> load(const store::Entry& entry) const;
  /// Throws InputError, which says why there is no run with it.
  [[noreturn]] void failToFind(const Wanted& wanted, const std::string& suite);

  const store::Store& results() const { return store; }

private:
  /// Reads the entry's outline, if that is still to do.
  bool allows(store::Entry& entry);
  const record::Subject* newestSubject(const std::function<bool(const record::Subject&)>& matches);
  std::optional<std::string> commitOf(const std::string& revision);
  [[noreturn]] void failToName(const std::string& text, const std::string& suite);

  const Question& question;
  store::Store store;
  std::vector<store::Entry> entries;
};

} // namespace irfarm::gate
