#include "compiler/codegen/gpu_teams.h"

#include "compiler/codegen/gpu_tuning.h"
#include "runtime/module/gpu_abi.h"

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

namespace irfarm::compiler {

using namespace mlir;

namespace {

namespace abi = module::gpu;

/// A batch that is split has at most a warp's number of owners.
constexpr std::int64_t maxPartials = abi::maxWorkgroups * gpu::warpLanes;
static_assert(abi::scratchCounterBytes + maxPartials * gpu::maxAccumulatorBytes <=
              abi::scratchBytes);
static_assert(gpu::workgroupThreads * gpu::maxAccumulatorBytes + 4 <= abi::maxSharedBytes);
static_assert(gpu::warpLanes == abi::warpLanes);

constexpr llvm::StringLiteral wholeGpu = "device";

} // namespace

Teams::Teams(GpuBuilder& b, bool reducesRows, Value owners, Value trips,
             ArrayRef<Accumulator> accumulators)
    : b(b), reducesRows(reducesRows), owners(owners), accumulators(accumulators),
      thread(b.threadId()) {
  Value one = b.index(1);
  Value allBits = b.index(gpu::workgroupBits);
  Value warpBits = b.index(gpu::warpBits);
  Value groups = b.min(b.workgroupCount(), b.index(abi::maxWorkgroups));

  // A team is no larger than its work, nor than it takes to occupy the grid, because small teams
  // synchronise less. Within that, a warp's loads must be contiguous: along a row for a team,
  // across the columns for a batch.
  Value ownerBits = b.ceilLog2(owners);
  Value spareBits = b.sub(b.add(b.ceilLog2(groups), allBits), ownerBits);
  Value most = reducesRows ? allBits : b.sub(allBits, b.min(ownerBits, warpBits));
  Value least = reducesRows ? warpBits : b.index(0);
  teamBits = b.min(b.min(b.ceilLog2(trips), most), b.max(spareBits, least));
  batchBits = b.sub(allBits, teamBits);
  lane = reducesRows ? b.lowBits(thread, teamBits) : b.shr(thread, batchBits);
  seat = reducesRows ? b.shr(thread, teamBits) : b.lowBits(thread, batchBits);
  batches = b.shr(b.add(owners, b.sub(b.shl(one, batchBits), one)), batchBits);

  Value useful = b.min(b.shr(trips, teamBits), b.shl(b.index(gpu::maxPartialsPerThread), teamBits));
  Value available = b.div(groups, b.max(b.min(batches, groups), one));
  splits = b.select(b.less(warpBits, batchBits), one, b.max(b.min(useful, available), one));
  member = b.add(b.shl(b.rem(b.workgroupId(), splits), teamBits), lane);
  members = b.shl(splits, teamBits);

  std::int64_t bytes = 0;
  for (const Accumulator& accumulator : accumulators)
    bytes += gpu::workgroupThreads * accumulator.bytes();
  shared = {b.sharedMemory(bytes + 4), gpu::workgroupThreads};
  lastFlag = b.address(b.getI8Type(), shared.base, b.index(bytes));
  partials = {b.address(b.getI8Type(), b.scratch(), b.index(abi::scratchCounterBytes)),
              maxPartials};
}

/// Every condition around a barrier or a shuffle is the same in the whole workgroup.
void Teams::run(function_ref<Values(Value)> accumulate,
                function_ref<void(Value, ValueRange)> finish) {
  auto ownerIn = [&](Value batch) { return b.add(b.shl(batch, batchBits), seat); };
  auto finishIf = [&](Value condition, Value owner, ValueRange totals) {
    b.when(b.both(b.both(condition, leads()), b.less(owner, owners)), [&] {
      b.contained([&] {
        finish(owner, totals);
        return Values{};
      });
    });
  };
  Value first = b.div(b.workgroupId(), splits);
  Values parts =
      b.loop(first, batches, b.workgroupCount(), identities(), [&](Value batch, ValueRange) {
        Value owner = ownerIn(batch);
        Values totals = combineTeam(b.ifElse(
            b.less(owner, owners), [&] { return b.contained([&] { return accumulate(owner); }); },
            [&] { return identities(); }));
        finishIf(b.equal(splits, b.index(1)), owner, totals);
        return totals;
      });
  // A batch that is split is the only one of its workgroups. Inside the loop, the addresses of this
  // step would be hoisted, and take the registers that loads need.
  b.when(b.both(b.less(b.index(1), splits), b.less(first, batches)), [&] {
    b.when(leads(),
           [&] { write(partials, b.add(b.shl(b.workgroupId(), batchBits), seat), parts); });
    Value isLast = arriveLast(first);
    b.when(isLast, [&] { finishIf(isLast, ownerIn(first), combineSplits(first)); });
  });
}

Value Teams::leads() { return b.equal(lane, b.index(0)); }

Values Teams::identities() {
  return llvm::map_to_vector(accumulators, [&](const Accumulator& one) { return one.identity(b); });
}

Values Teams::combine(ValueRange left, ValueRange right) {
  Values results;
  for (auto [accumulator, first, second] : llvm::zip(accumulators, left, right))
    results.push_back(accumulator.combine(b, first, second));
  return results;
}

Values Teams::combineIf(Value condition, ValueRange left, ValueRange right) {
  Values results = combine(left, right);
  for (auto [result, old] : llvm::zip(results, left))
    result = b.select(condition, result, old);
  return results;
}

/// Each accumulator has an array of its own, so a warp's accesses fall into different banks.
Value Teams::place(const Table& table, unsigned accumulator, Value position) {
  std::int64_t start = 0;
  for (const Accumulator& earlier : accumulators.take_front(accumulator))
    start += table.capacity * earlier.bytes();
  Value array = b.address(b.getI8Type(), table.base, b.index(start));
  return b.address(accumulators[accumulator].type(), array, position);
}

void Teams::write(const Table& table, Value position, ValueRange values) {
  for (auto [number, value] : llvm::enumerate(values))
    LLVM::StoreOp::create(b, value, place(table, number, position));
}

Values Teams::read(const Table& table, Value position, bool isVolatile) {
  Values values;
  for (auto [number, accumulator] : llvm::enumerate(accumulators))
    values.push_back(LLVM::LoadOp::create(b, accumulator.type(), place(table, number, position),
                                          /*alignment=*/0, isVolatile));
  return values;
}

/// Leaves the team's result in its first thread. The threads of a team differ in a range of the
/// bits of their numbers: shuffles cover those inside a warp, and shared memory the rest.
Values Teams::combineTeam(ValueRange values) {
  Value one = b.index(1);
  Value warpBits = b.index(gpu::warpBits);
  Value low = reducesRows ? b.index(0) : batchBits;
  Value high = reducesRows ? teamBits : b.index(gpu::workgroupBits);
  Values warp = b.loop(low, b.min(high, warpBits), one, values, [&](Value bit, ValueRange own) {
    Value distance = b.shl(one, bit);
    return combine(
        own, llvm::map_to_vector(own, [&](Value value) { return b.shuffleXor(value, distance); }));
  });

  Value stride = b.shl(one, b.max(low, warpBits));
  Value end = b.shl(one, high);
  auto acrossWarps = [&] {
    write(shared, thread, warp);
    b.barrier();
    Value ownEnd = b.select(leads(), end, stride);
    Values team = b.loop(stride, ownEnd, stride, warp, [&](Value distance, ValueRange own) {
      return combine(own, read(shared, b.add(thread, distance), /*isVolatile=*/false));
    });
    b.barrier();
    return team;
  };
  return b.ifElse(b.less(stride, end), acrossWarps, [&] { return warp; });
}

/// Whether all the batch's other workgroups have written their partial results. The barriers extend
/// the first thread's release and acquire to the whole workgroup.
Value Teams::arriveLast(Value batch) {
  Type word = b.getI32Type();
  b.barrier();
  b.when(b.equal(thread, b.index(0)), [&] {
    Value counter = b.address(word, b.scratch(), batch);
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::acq_rel, wholeGpu);
    Value earlier = LLVM::AtomicRMWOp::create(b, LLVM::AtomicBinOp::add, counter,
                                              arith::ConstantIntOp::create(b, word, 1),
                                              LLVM::AtomicOrdering::monotonic, wholeGpu);
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::acq_rel, wholeGpu);
    Value isLast = b.equal(arith::IndexCastOp::create(b, b.getIndexType(), earlier),
                           b.sub(splits, b.index(1)));
    b.when(isLast,
           [&] { LLVM::StoreOp::create(b, arith::ConstantIntOp::create(b, word, 0), counter); });
    LLVM::StoreOp::create(b, arith::ExtUIOp::create(b, word, isLast), lastFlag);
  });
  b.barrier();
  return arith::TruncIOp::create(b, b.getI1Type(), LLVM::LoadOp::create(b, word, lastFlag));
}

/// The order is that of the workgroups' numbers, whichever of them came last.
Values Teams::combineSplits(Value batch) {
  std::int64_t loads = std::max<std::int64_t>(1, gpu::loadsInFlight / std::ssize(accumulators));
  Value firstGroup = b.mul(batch, splits);
  Value step = b.shl(b.index(loads), teamBits);
  return combineTeam(b.loop(lane, splits, step, identities(), [&](Value first, ValueRange own) {
    SmallVector<std::pair<Value, Values>> parts;
    for (std::int64_t load = 0; load < loads; ++load) {
      Value split = b.add(first, b.shl(b.index(load), teamBits));
      Value exists = b.less(split, splits);
      Value group = b.add(firstGroup, b.select(exists, split, first));
      parts.emplace_back(exists,
                         read(partials, b.add(b.shl(group, batchBits), seat), /*isVolatile=*/true));
    }
    Values totals = own;
    for (const auto& [exists, part] : parts)
      totals = combineIf(exists, totals, part);
    return totals;
  }));
}

} // namespace irfarm::compiler
