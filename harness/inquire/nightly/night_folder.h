#pragma once

#include "harness/base/support/claims.h"
#include "harness/base/support/files.h"
#include "harness/define/plan/plan.h"
#include "harness/inquire/nightly/state.h"

#include <map>

namespace irfarm::nightly {

/// The folder in a store for the nights of one suite on one branch: their state and reports.
/// Nights that select a part of the suite have their own, so that each is told what it would find.
class NightFolder {
public:
  NightFolder(const fs::path& store, const std::string& suite, const std::string& branch,
              const plan::Selection& selection);

  const fs::path& folder() const { return root; }

  enum class Turn {
    Ours,
    Theirs,  ///< Another night holds it.
    Overdue, ///< And that one has held up a night before, or has taken most of a day.
  };
  /// A turn lasts as long as this object or its process.
  Turn takeTurn();

  /// Throws InputError if it is damaged.
  State read() const;
  /// Those of the store's other night folders that can be read.
  std::vector<State> readOthers() const;
  void write(const State& state) const;

  /// Publishes a night's reports, by file name, in a new folder that `latest` then points at.
  fs::path publish(const std::string& head, const std::map<std::string, std::string>& files) const;
  /// The newest such folder, or an empty path.
  fs::path latest() const;

private:
  fs::path root;
  Descriptor lock;
  Claim claim;
};

} // namespace irfarm::nightly
