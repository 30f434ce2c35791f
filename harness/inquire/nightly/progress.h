#pragma once

// Finds each case's progress record, whatever the suite, the workload and the branch were called
// before.

#include "harness/define/plan/plan.h"
#include "harness/inquire/history/acknowledgements.h"
#include "harness/inquire/nightly/state.h"

#include <span>

namespace irfarm::nightly {

std::vector<NightCase> casesOf(const suite::Suite& suite, const plan::Selection& selection);

/// A state with a progress record for each of `cases`. It takes them from `own`, or else from the
/// one of `others` that has come farthest along the history of `head`.
State progressFor(std::span<const NightCase> cases, State own, std::span<const State> others,
                  const git::Graph& graph, const std::string& head);

bool isAcknowledged(const CaseProgress& progress, const PendingRange& pending,
                    std::span<const history::Acknowledgement> acknowledgements,
                    const git::Graph& graph);

/// Whether a night at `head` would have nothing to do.
bool isSettled(const State& state, const std::string& head,
               std::span<const history::Acknowledgement> acknowledgements, const git::Graph& graph);

} // namespace irfarm::nightly
