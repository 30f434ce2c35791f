#pragma once

#include "harness/git/repository.h"
#include "harness/nightly/ledger.h"
#include "harness/nightly/remembered.h"

namespace irfarm::nightly {

/// A branch's head, and where the accounts stand against it.
struct Branch {
  /// An empty `name` is what is checked out. If it `fetches`, it also gets the older commits that a
  /// shallow clone lacks. Throws InputError if the branch cannot be fetched, or will never move.
  Branch(const git::Repository& repository, const std::string& name, const Ledger& ledger,
         const suite::Suite& suite, const plan::Selection& selection, bool fetches);

  /// All that a night might build.
  std::vector<std::string> commitsToBuild() const;

  const git::Repository& repository;
  git::Commit head;
  RememberingGraph graph;
  State state;
};

} // namespace irfarm::nightly
