#pragma once

// Finds each case's account, whatever the suite, the workload and the branch were called before.

#include "harness/history/acknowledgements.h"
#include "harness/nightly/state.h"
#include "harness/plan/plan.h"

#include <span>

namespace irfarm::nightly {

std::vector<Case> casesOf(const suite::Suite& suite, const plan::Selection& selection);

/// A state with an account for each of `cases`. It takes them from `own`, or else from the one of
/// `others` that has come farthest along the history of `head`.
State openAccounts(std::span<const Case> cases, State own, std::span<const State> others,
                   const git::Graph& graph, const std::string& head);

bool isAcknowledged(const Account& account, const Debt& debt,
                    std::span<const history::Acknowledgement> acknowledgements,
                    const git::Graph& graph);

/// Whether a night at `head` would have nothing to do.
bool isSettled(const State& state, const std::string& head,
               std::span<const history::Acknowledgement> acknowledgements, const git::Graph& graph);

} // namespace irfarm::nightly
