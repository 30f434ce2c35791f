#pragma once

// How threads share a reduction. An *owner* is what one set of accumulators reduces: a row, or a
// vector of columns. A *team* is the threads of a workgroup that work for one owner; their number
// is a power of two, chosen at run time. A workgroup's owners form a *batch*. With fewer batches
// than workgroups, each batch is split over several. The threads of all the teams of an owner are
// its *members*.

#include "compiler/codegen/accumulator.h"
#include "compiler/codegen/gpu_builder.h"

namespace irfarm::compiler {

class Teams {
public:
  /// `trips` is the number of tiles of one owner. Across rows, a team's threads are neighbours;
  /// across columns, the owners are. Each thread holds one value for each of `accumulators`.
  Teams(GpuBuilder& b, bool reducesRows, mlir::Value owners, mlir::Value trips,
        llvm::ArrayRef<Accumulator> accumulators);

  /// Emits the kernel's main loop. `accumulate` returns one member's part of an owner's result, and
  /// `finish` runs in one thread with the whole of it. Both may fault.
  void run(llvm::function_ref<Values(mlir::Value owner)> accumulate,
           llvm::function_ref<void(mlir::Value owner, mlir::ValueRange totals)> finish);

  Values identities();
  Values combine(mlir::ValueRange left, mlir::ValueRange right);
  Values combineIf(mlir::Value condition, mlir::ValueRange left, mlir::ValueRange right);

  mlir::Value teamBits; ///< The logarithm of a team's size.
  mlir::Value member;   ///< This thread's number among them. A team's numbers are consecutive.
  mlir::Value members;

private:
  /// Memory with `capacity` values for each accumulator.
  struct Table {
    mlir::Value base;
    std::int64_t capacity = 0;
  };

  mlir::Value leads();
  mlir::Value place(const Table& table, unsigned accumulator, mlir::Value position);
  void write(const Table& table, mlir::Value position, mlir::ValueRange values);
  Values read(const Table& table, mlir::Value position, bool isVolatile);
  Values combineTeam(mlir::ValueRange values);
  mlir::Value arriveLast(mlir::Value batch);
  Values combineSplits(mlir::Value batch);

  GpuBuilder& b;
  bool reducesRows;
  mlir::Value owners;
  llvm::ArrayRef<Accumulator> accumulators;
  mlir::Value thread, lane,
      seat; ///< This thread in its workgroup and team; its owner in the batch.
  mlir::Value batchBits, batches, splits;
  Table shared, partials;
  mlir::Value lastFlag;
};

} // namespace irfarm::compiler
