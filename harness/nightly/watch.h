#pragma once

#include "harness/bisect/trials.h"
#include "harness/history/history.h"
#include "harness/nightly/night.h"

namespace irfarm::nightly {

/// What a night works with.
struct Means {
  const git::Graph& graph;
  std::vector<bisect::Trials*> variants;
  std::span<const history::Acknowledgement> acknowledgements;
  std::uint32_t anchorNights = 0;
  double now = 0; ///< Seconds since 1970.
  /// The change points of the history that a direct pair would settle.
  std::function<std::vector<history::Unconfirmed>()> findUnconfirmed;
};

/// Does a night's building and measuring, on accounts that are open. It returns what it has even if
/// the job must stop, and moves `state` on only if it finished and `head` was built.
Night watch(const Means& means, const git::Commit& head, State& state);

} // namespace irfarm::nightly
