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

  /// Notes which loads can read each store or copy of an aggregate. Call it before `loadedLeaves`,
  /// and again whenever loads have been split.
  void matchLoads(mlir::func::FuncOp function);

  /// The leaves that `write`, a store or a copy, puts at `target` and that may be loaded. Nothing
  /// if other code, or a copy, could read them too. The result lasts until the next call.
  std::optional<Selection> loadedLeaves(mlir::Operation* write, mlir::Value target);

  void copy(mlir::Location location, mlir::Value source, mlir::Value target, Selection selection);

  /// Stores just the selected leaves of `value`, which is a tree of packs.
  void store(mlir::Location location, mlir::Value value, mlir::Value address, Selection selection);

private:
  using Leaves = llvm::SmallVector<std::uint32_t, 0>;

  void forEachLeaf(mlir::Value address, llvm::function_ref<void(mlir::Value)> use);
  std::uint32_t offsetOf(irf::FieldOp field);
  /// The address that `address` is a field of at any depth, and the number of its first leaf there.
  std::pair<mlir::Value, std::uint32_t> locate(mlir::Value address);
  std::optional<Leaves> findLoads(mlir::Value slot);

  mlir::OpBuilder& builder;
  irf::Layouts& layouts;
  llvm::DenseMap<std::pair<mlir::Value, std::uint32_t>, mlir::Value> fields;
  llvm::DenseMap<mlir::Value, std::optional<Leaves>> loads;
  /// By store: the leaves that are loaded after it in straight code, so that no other store gives
  /// them.
  llvm::DenseMap<mlir::Operation*, Leaves> served;
  llvm::DenseMap<mlir::Value, Leaves>
      history; ///< By slot: the other loads' leaves, in program order.
  /// By overwritten store: the part of its slot's history that it lasts for.
  llvm::DenseMap<mlir::Operation*, std::pair<std::size_t, std::size_t>> lifetimes;
  Leaves selected;
};

} // namespace irfarm::compiler
