#pragma once

// A *night* compares a branch's head with the commit that each case was last judged at, and bisects
// what regressed. It also compares with an older *anchor*, to catch slow creep, and measures two
// copies of the head as a *control* for noise. A range that could not be judged stays *pending* for
// the next night; see state.h.

#include "harness/inquire/history/history.h"
#include "harness/inquire/nightly/night.h"
#include "harness/lab/lab.h"

namespace irfarm::nightly {

/// What a night works with.
struct NightContext {
  const git::Graph& graph;
  std::vector<lab::Lab*> variants;
  std::span<const history::Acknowledgement> acknowledgements;
  std::uint32_t anchorNights = 0;
  double now = 0; ///< Seconds since 1970.
  /// The change points of the history that a direct pair would settle, so many nights back.
  std::function<std::vector<history::Unconfirmed>(std::size_t)> findUnconfirmed;
};

/// Does a night's building and measuring, on progress records that are open. It returns what it has
/// even if the job must stop, and moves `state` on only if it finished and `head` was built.
Night runNight(const NightContext& context, const git::Commit& head, State& state);

} // namespace irfarm::nightly
