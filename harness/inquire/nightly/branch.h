#pragma once

#include "harness/inquire/nightly/night_folder.h"
#include "harness/inquire/nightly/remembered.h"
#include "harness/lab/git/repository.h"

namespace irfarm::nightly {

/// A branch's head, and where the progress records stand against it.
struct Branch {
  /// An empty `name` is what is checked out. If it `fetches`, it also gets the older commits that a
  /// shallow clone lacks. Throws InputError if the branch cannot be fetched, or will never move.
  Branch(const git::Repository& repository, const std::string& name, const NightFolder& nightFolder,
         const suite::Suite& suite, const plan::Selection& selection, bool fetches);

  /// All that a night might build.
  std::vector<std::string> commitsToBuild() const;

  const git::Repository& repository;
  git::Commit head;
  RememberingGraph graph;
  State state;
};

} // namespace irfarm::nightly
