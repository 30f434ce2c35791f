#pragma once

#include "compiler/verify/label_tables.h"

namespace irfarm::compiler {

/// Checks the references of one top-level op, and for a module those of the ops inside it. Stops at
/// the first error. Thread-safe for different ops.
mlir::LogicalResult checkReferences(mlir::Operation* op, const LabelTables& tables);

/// Checks regionless top-level ops in one sequential sweep, and then the modules in parallel.
mlir::LogicalResult checkNamespace(mlir::ModuleOp top, const LabelTables& tables);

/// The `--legacy verifier` algorithm for the same job.
mlir::LogicalResult checkNamespaceLegacy(mlir::ModuleOp top, const LabelTables& tables);

/// Each module before those that it instantiates. Reports a cycle. Instances must be valid.
mlir::FailureOr<std::vector<const ModuleTable*>> orderModules(const LabelTables& tables);

} // namespace irfarm::compiler
