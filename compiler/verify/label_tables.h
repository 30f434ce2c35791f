#pragma once

// The namespace is one builtin.module. Each irf.module in it has a table of labels, so an
// inner reference resolves in two hash lookups.

#include "compiler/dialect/hierarchy.h"

namespace irfarm::compiler {

/// What a label names.
struct Target {
  enum Kind : std::uint8_t { Argument, Result, Wire, Instance };

  mlir::Operation* op; ///< For a port, its module.
  mlir::Type type;     ///< Of the field. Null for an instance.
  Kind kind;
  unsigned port = 0;
  std::uint32_t field = 0;

  /// The value that holds the field. Null for a result port or an instance.
  mlir::Value value() const;
};

struct ModuleTable {
  irf::ModuleOp op;
  mlir::StringAttr name;
  llvm::DenseMap<mlir::StringAttr, Target> labels;
  /// The instances, probes and verbatims, in preorder.
  llvm::SmallVector<mlir::Operation*, 0> users;
  /// Each instance that has several modules, paired with each of their names.
  llvm::DenseSet<std::pair<mlir::Operation*, mlir::StringAttr>> choices;
  std::int64_t size = 0; ///< In ops and ports.
  unsigned depth = 0;    ///< Of the regions inside the body.

  const Target* find(mlir::StringAttr label) const;
  bool mayInstantiate(irf::InstanceOp instance, mlir::StringAttr module) const;
};

/// A snapshot: a change to the IR does not update it. Lookups are thread-safe.
class LabelTables {
public:
  /// Builds the tables in parallel, and reports each module's first bad label. The IR must pass
  /// MLIR's verifier.
  mlir::LogicalResult build(mlir::ModuleOp top);

  /// In the order of the input.
  llvm::ArrayRef<ModuleTable> modules() const { return tables; }

  /// Null for any name but a module's.
  const ModuleTable* find(mlir::StringAttr module) const;

  std::size_t indexOf(const ModuleTable& table) const { return &table - tables.data(); }

private:
  std::vector<ModuleTable> tables;
  llvm::DenseMap<mlir::StringAttr, const ModuleTable*> byName;
};

} // namespace irfarm::compiler
