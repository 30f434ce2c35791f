#pragma once

// What the kernels of every target share: buffers as raw pointers, loop nests and guarded payloads.

#include "compiler/codegen/loop_plan.h"
#include "compiler/codegen/payload_guards.h"

namespace irfarm::compiler {

using Values = llvm::SmallVector<mlir::Value>;

/// A tensor argument of a kernel: dense and row-major.
struct Buffer {
  mlir::Value pointer;
  mlir::Type element;
  Values extents;
  std::uint32_t firstSlot = 0; ///< Of its extents, among the scalars.
};

/// The extent of one of the root's loops.
struct Extent {
  mlir::Value value;
  std::uint32_t slot = 0; ///< Among the scalars.
};

/// For each of the root's loops, the iterations to run.
struct Bounds {
  Values lower, upper;
};

class KernelBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// `reassociate` lets LLVM reorder the f32 and f64 reductions of `emitLoops`.
  KernelBuilder(irf::KernelOp kernel, bool reassociate);

  /// Adds a function without results, and moves into it.
  mlir::func::FuncOp startFunction(mlir::ModuleOp into, llvm::StringRef name,
                                   mlir::TypeRange arguments);

  /// Gives the kernel's arguments their values, before any code is emitted. `readSlot` returns one
  /// of the scalars as an i64.
  void bindArguments(mlir::ValueRange pointers, mlir::Value faultWord,
                     llvm::function_ref<mlir::Value(std::uint32_t)> readSlot);

  /// Runs the root over the loops in `order`, outermost first. The others stay at `bounds.lower`.
  void emitLoops(llvm::ArrayRef<unsigned> order, const Bounds& bounds);

  /// Clones `ops` of the root's payload with their guards, and returns the values of `results`.
  /// `mapping` must give the block arguments that they use, and is spent afterwards.
  Values emitPayload(llvm::ArrayRef<mlir::Operation*> ops, mlir::ValueRange results,
                     mlir::ValueRange indices, mlir::IRMapping& mapping);

  /// The kernel's scalar arguments and constants, from which each payload's mapping starts.
  mlir::IRMapping captures() const { return scalars; }

  const Buffer& bufferOf(mlir::OpOperand& operand) const { return buffers.at(operand.get()); }

  /// Where an operand of the root generic has its element for these loop indices.
  mlir::Value offsetFor(mlir::OpOperand& operand, mlir::ValueRange indices);

  mlir::Value load(const Buffer& buffer, mlir::Value offset);
  /// One access to `count` neighbours. `offset` must be a multiple of `count`.
  Values loadVector(const Buffer& buffer, mlir::Value offset, std::int64_t count);
  void store(const Buffer& buffer, mlir::Value offset, mlir::Value element);

  mlir::Value address(mlir::Type type, mlir::Value base, mlir::Value offset);
  mlir::Value index(std::int64_t value);
  mlir::Value multiplyAdd(mlir::Value left, mlir::Value right, mlir::Value addend);

  /// An scf.for. `body` takes the counter and the carried values, and returns the next ones.
  Values loop(mlir::Value lower, mlir::Value upper, mlir::Value step, mlir::ValueRange carried,
              llvm::function_ref<Values(mlir::Value, mlir::ValueRange)> body);

  irf::KernelOp kernel;
  std::unique_ptr<module::KernelT> info = std::make_unique<module::KernelT>();
  /// These two are set by bindArguments.
  LoopSpace space;
  llvm::SmallVector<Extent> extents;

private:
  mlir::Type storageType(mlir::Type element);
  mlir::Value fromStorage(mlir::Type element, mlir::Value stored);
  mlir::Value offsetOf(const Buffer& buffer, mlir::ValueRange indices);
  void describeLoops();
  Values nest(llvm::ArrayRef<unsigned> loops, const Bounds& bounds, Values& indices,
              mlir::ValueRange carried, llvm::function_ref<Values(mlir::ValueRange)> body);
  void emit(mlir::tensor::InsertSliceOp op, llvm::ArrayRef<unsigned> order, const Bounds& bounds);
  void emit(mlir::linalg::GenericOp op, llvm::ArrayRef<unsigned> order, const Bounds& bounds);

  bool reassociate;
  llvm::DenseMap<mlir::Value, Buffer> buffers;
  mlir::IRMapping scalars;
  std::optional<PayloadGuards> guards;
};

} // namespace irfarm::compiler
