#pragma once

// Loads and stores of aggregates, as loads and stores of their leaves.

#include "compiler/dialect/slots.h"

namespace irfarm::compiler {

/// Serves one function, whose markers must be gone from every address that it is given.
class MemorySplitter {
public:
  MemorySplitter(mlir::OpBuilder& builder, irf::Layouts& layouts)
      : builder(builder), layouts(layouts) {}

  /// Made once, right after `address`, from where it serves every access.
  mlir::Value fieldOf(mlir::Value address, std::uint32_t position);

  llvm::SmallVector<mlir::Value> load(mlir::Location location, mlir::Value address);
  void store(mlir::Location location, llvm::ArrayRef<mlir::Value> leaves, mlir::Value address);

  /// Some of the leaves at an address. They are numbered within its slot, and ascend.
  struct Selection {
    llvm::ArrayRef<std::uint32_t> leaves;
    std::uint32_t base; ///< The number of the address's first leaf.
  };

  /// The leaves at `address` that the function loads, unless other code could read them too. Call
  /// it only when all loads are split.
  std::optional<Selection> loadedLeaves(mlir::Value address);

  /// Stores just the selected leaves of `value`, which is a tree of packs.
  void store(mlir::Location location, mlir::Value value, mlir::Value address, Selection selection);

private:
  using Leaves = llvm::SmallVector<std::uint32_t, 0>;

  void forEachLeaf(mlir::Value address, llvm::function_ref<void(mlir::Value)> use);
  std::uint32_t offsetOf(irf::FieldOp field);
  std::optional<Leaves> findLoads(mlir::Value slot);

  mlir::OpBuilder& builder;
  irf::Layouts& layouts;
  llvm::DenseMap<std::pair<mlir::Value, std::uint32_t>, mlir::Value> fields;
  llvm::DenseMap<mlir::Value, std::optional<Leaves>> loads;
};

} // namespace irfarm::compiler
