#pragma once

#include "harness/plan/plan.h"
#include "harness/support/files.h"

#include <map>

namespace irfarm::nightly {

/// What one night hands to the next.
struct State {
  struct Anchor {
    std::string commit;
    std::uint32_t nights = 0; ///< Since it was the head.
  };

  std::string head; ///< The last commit measured. Empty before the first night.
  std::map<std::string, std::map<std::string, Anchor>> anchors; ///< By variant, then workload.
};

/// The folder in a store for the nights of one suite on one branch: their state and reports.
/// Nights that select a part of the suite have their own, since they tell nothing of the rest.
class Ledger {
public:
  Ledger(const fs::path& store, const std::string& suite, const std::string& branch,
         const plan::Selection& selection);

  const fs::path& folder() const { return root; }

  /// False if another night holds it. The lock lasts as long as this object or its process.
  bool tryLock();

  /// A part starts from the state of the whole. Throws InputError if it is damaged.
  State read() const;
  void write(const State& state) const;

  /// Publishes a night's reports, by file name, in a new folder that `latest` then points at.
  fs::path publish(const std::string& head, const std::map<std::string, std::string>& files) const;
  /// The newest such folder, or an empty path.
  fs::path latest() const;

private:
  fs::path whole;
  fs::path root;
  Descriptor lock;
};

} // namespace irfarm::nightly
