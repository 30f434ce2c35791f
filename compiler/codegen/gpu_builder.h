#pragma once

#include "compiler/codegen/kernel_builder.h"

namespace irfarm::compiler {

/// Loads NVVM, which only GPU targets pay for. It must run before threads start to emit kernels.
void loadGpuDialects(mlir::MLIRContext& context);

/// Builds one kernel in the convention of gpu_abi.h. Arithmetic is on `index`, and folds constants.
class GpuBuilder : public KernelBuilder {
public:
  /// Adds the kernel's function to `into`, and moves into it.
  GpuBuilder(irf::KernelOp kernel, mlir::ModuleOp into);

  /// Ends the function, whose workgroups have this many threads.
  std::unique_ptr<module::KernelT> finish(std::uint32_t threads);

  /// Gives ptxas the registers that this many workgroups on a multiprocessor leave to each thread.
  void planForResident(std::int32_t workgroups);

  std::size_t parameterCount() { return function.getNumArguments(); }
  /// One of the scalars, even an extent that is static.
  mlir::Value slotValue(std::uint32_t slot);
  mlir::Value scratch();
  /// Reserves the kernel's shared memory. Call it once.
  mlir::Value sharedMemory(std::int64_t bytes);

  mlir::Value threadId();
  mlir::Value workgroupId();
  mlir::Value workgroupCount();

  /// Every thread of the workgroup must reach it.
  void barrier();
  /// The `value`, of 32 or 64 bits, in the lane whose number differs from this one's by `bits`.
  /// Every lane of the warp must reach it.
  mlir::Value shuffleXor(mlir::Value value, mlir::Value bits);

  /// Runs `body` so that a fault in it ends only `body`, with zeros for its results. The thread
  /// then goes on to its barriers and shuffles, of which `body` may have none.
  Values contained(llvm::function_ref<Values()> body);

  Values ifElse(mlir::Value condition, llvm::function_ref<Values()> then,
                llvm::function_ref<Values()> otherwise);
  void when(mlir::Value condition, llvm::function_ref<void()> then);

  template <typename Op>
  mlir::Value apply(mlir::Value left, mlir::Value right) {
    return createOrFold<Op>(left, right);
  }
  using Value = mlir::Value;
  Value add(Value left, Value right) { return apply<mlir::arith::AddIOp>(left, right); }
  Value sub(Value left, Value right) { return apply<mlir::arith::SubIOp>(left, right); }
  Value mul(Value left, Value right) { return apply<mlir::arith::MulIOp>(left, right); }
  Value div(Value left, Value right) { return apply<mlir::arith::DivUIOp>(left, right); }
  Value rem(Value left, Value right) { return apply<mlir::arith::RemUIOp>(left, right); }
  Value min(Value left, Value right) { return apply<mlir::arith::MinSIOp>(left, right); }
  Value max(Value left, Value right) { return apply<mlir::arith::MaxSIOp>(left, right); }
  Value shl(Value left, Value right) { return apply<mlir::arith::ShLIOp>(left, right); }
  Value shr(Value left, Value right) { return apply<mlir::arith::ShRUIOp>(left, right); }
  Value both(Value left, Value right) { return apply<mlir::arith::AndIOp>(left, right); }
  Value less(Value left, Value right);
  Value equal(Value left, Value right);
  Value select(Value condition, Value yes, Value no);
  Value ceilDiv(Value value, std::int64_t divisor);
  Value lowBits(Value value, Value count);
  /// The exponent of the least power of two that is at least `value`.
  Value ceilLog2(Value value);

private:
  template <typename Op>
  Value readRegister();

  mlir::ModuleOp into;
  mlir::func::FuncOp function;
  unsigned parts = 0; ///< The functions that `contained` has made.
};

} // namespace irfarm::compiler
