#include "compiler/schedule/legacy_loops.h"

namespace irfarm::compiler::schedule {

bool useLegacyLoopDemands(const Program& program, const Program::Block& block,
                          const std::vector<Summary>& nests, Problem& problem) {
  bool fits = true;
  for (auto [item, node] : llvm::zip(block.items.of(program.items), problem.nodes)) {
    if (item.nest == none || node.demand == none ||
        program.nests[item.nest].kind != Program::Nest::Kind::Loop)
      continue;
    Demand& demand = problem.demands[node.demand];
    demand.isListed = false;
    demand.peak = demand.peak.max(nests[item.nest].dones);
    fits &= demand.peak.within(problem.limits);
  }
  return fits;
}

} // namespace irfarm::compiler::schedule
