#pragma once

#include "compiler/hierarchy/budget.h"

namespace irfarm::compiler {

/// Inlines the instances that paths go through, or gives them their own copy of the module. `order`
/// is that of orderModules. Returns the number inlined, and leaves `tables` out of date.
mlir::FailureOr<std::int64_t> inlineInstances(mlir::ModuleOp top, const LabelTables& tables,
                                              llvm::ArrayRef<const ModuleTable*> order,
                                              Budget& budget);

/// Adds the watches of each path, which must have one element. Returns their number.
mlir::FailureOr<std::int64_t> placeWatches(mlir::ModuleOp top, const LabelTables& tables,
                                           Budget& budget);

/// Turns modules into functions and instances into calls, and erases wires and references.
void lowerModules(mlir::ModuleOp top, const LabelTables& tables);

} // namespace irfarm::compiler
