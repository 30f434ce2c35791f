#pragma once

// Finds the runs and subjects that `compare` is asked for.

#include "harness/inquire/gate/gate.h"
#include "harness/store/store.h"

#include <set>

namespace irfarm::gate {

/// The one of `hashes` that is `start`, or begins with its four or more digits. Throws InputError
/// if several do.
std::optional<std::string> completeHash(const std::string& start,
                                        const std::set<std::string>& hashes);

/// What BASE or HEAD stands for.
struct SubjectName {
  std::string text;
  std::string commit;
  std::optional<std::string> variant; ///< Absent for a bare revision.
  bool isOfAnyCommit = false;         ///< The name alone counts.

  /// The subjects of `run` that it names, or failing that, that have its commit.
  std::vector<std::uint32_t> subjectsIn(const model::Run& run) const;
  /// The revision, as in "main" or "O2@main".
  std::string revision() const {
    return variant && text.starts_with(*variant + "@") ? text.substr(variant->size() + 1) : text;
  }
};

/// The runs of a store that the question allows.
class Lookup {
public:
  Lookup(const Question& question, const std::function<void(const std::string&)>& warn);

  /// A subject's name, or else a revision or NAME@REV. Throws InputError if no run has it.
  SubjectName resolve(const std::string& text);

  /// Outlines of those that hold all of `wanted`, newest first. They last as long as this object.
  std::vector<const store::Entry*> runsWith(const std::vector<SubjectName>& wanted,
                                            const std::string& suite = "");
  /// Nothing if it is damaged.
  std::shared_ptr<const LoadedRun> load(const store::Entry& entry) const;
  /// Throws InputError, which says why there is no run with it.
  [[noreturn]] void failToFind(const SubjectName& wanted, const std::string& suite);

  const store::Store& results() const { return store; }

private:
  bool allows(const store::Entry& entry) const;
  const model::Subject* newestSubject(const std::function<bool(const model::Subject&)>& matches);
  std::optional<std::string> commitOf(const std::string& revision);
  [[noreturn]] void failToName(const std::string& text, const std::string& suite);

  const Question& question;
  store::Store store;
  std::vector<store::Entry> entries;
};

} // namespace irfarm::gate
