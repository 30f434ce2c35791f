#include "compiler/hierarchy/budget.h"

namespace irfarm::compiler {

using namespace mlir;

Budget::Budget(ModuleOp top, const LabelTables& tables) {
  for (const ModuleTable& table : tables.modules())
    input += table.size;
  for (auto path : top.getOps<irf::PathOp>())
    input += std::ssize(path.getElements());
}

LogicalResult Budget::spend(std::int64_t ops, Location place) {
  spent += ops;
  std::int64_t limit = base + perInputOp * input;
  if (spent <= limit)
    return success();
  return emitError(place) << "paths expand the program by " << spent << " ops, past the limit of "
                          << limit << " (" << base << " plus " << perInputOp << " for each of "
                          << input << " in the input); name fewer instances or fields in paths";
}

} // namespace irfarm::compiler
