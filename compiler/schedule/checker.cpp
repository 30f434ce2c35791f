#include "compiler/schedule/checker.h"

#include "compiler/dialect/async.h"

#include <set>

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// The functions, and a way to find facts that flow from callees to callers.
class Calls {
public:
  explicit Calls(ModuleOp module) : symbols(module) {
    DenseSet<Operation*> seen;
    // Each function comes up twice: to push its callees, and after them to take its number.
    SmallVector<std::pair<func::FuncOp, bool>> stack;
    for (auto function : module.getOps<func::FuncOp>())
      stack.emplace_back(function, false);
    std::ranges::reverse(stack);
    while (!stack.empty()) {
      auto [function, isFinished] = stack.pop_back_val();
      if (isFinished) {
        numbers[function] = functions.size();
        functions.push_back(function);
      } else if (seen.insert(function).second) {
        stack.emplace_back(function, true);
        function.walk([&](func::CallOp call) {
          if (callers[calleeOf(call)].insert(function))
            stack.emplace_back(calleeOf(call), false);
        });
      }
    }
  }

  func::FuncOp calleeOf(func::CallOp call) const {
    return symbols.lookup<func::FuncOp>(call.getCalleeAttr().getAttr());
  }

  /// Visits every function, and again the callers of each for which `update` returns true.
  /// Callees go first, so only recursion repeats a visit.
  void settle(function_ref<bool(func::FuncOp)> update) {
    auto all = llvm::seq(functions.size());
    std::set<std::size_t> pending(all.begin(), all.end());
    while (!pending.empty()) {
      func::FuncOp function = functions[pending.extract(pending.begin()).value()];
      if (update(function))
        for (func::FuncOp caller : callers[function])
          pending.insert(numbers.at(caller));
    }
  }

private:
  SymbolTable symbols;
  std::vector<func::FuncOp> functions;
  DenseMap<Operation*, std::size_t> numbers;
  DenseMap<Operation*, SetVector<func::FuncOp>> callers;
};

enum class Strength : std::uint8_t { Pure, HasEffects, MayStop };

class Effects {
public:
  explicit Effects(ModuleOp module) : calls(module) {
    calls.settle([&](func::FuncOp function) {
      Strength found = function.isExternal() ? Strength::MayStop : inside(function);
      return std::exchange(known[function], found) != found;
    });
  }

  Strength of(Operation* op) const { return known.lookup(op); }

private:
  Strength inside(Operation* op) {
    Strength most = Strength::Pure;
    for (Region& region : op->getRegions())
      for (Block* block : irf::blocksInOrder(region))
        for (Operation& inner : *block) {
          Strength found = std::max(own(&inner), inside(&inner));
          if (found != Strength::Pure)
            known[&inner] = found;
          most = std::max(most, found);
        }
    return most;
  }

  Strength own(Operation* op) const {
    if (auto call = dyn_cast<func::CallOp>(op))
      return of(calls.calleeOf(call));
    if (isa<irf::StartOp, irf::DoneOp>(op) || op->hasTrait<OpTrait::IsTerminator>() ||
        op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() || isa<scf::ExecuteRegionOp>(op) ||
        isMemoryEffectFree(op))
      return Strength::Pure;
    return isa<cf::AssertOp, irf::CheckEqualOp, irf::CheckSliceOp, irf::DispatchOp>(op)
               ? Strength::MayStop
               : Strength::HasEffects;
  }

  Calls calls;
  DenseMap<Operation*, Strength> known;
};

/// Follows the number of transfers of one kind through the control flow.
class Flights {
public:
  Flights(Calls& calls, irf::Transfer kind, std::int64_t limit)
      : calls(calls), kind(kind), limit(limit) {}

  LogicalResult check() {
    calls.settle([&](func::FuncOp function) {
      peak = 0;
      follow(function.getBody(), count(function.getArgumentTypes()));
      return ok && std::exchange(peaks[function], peak) != peak;
    });
    return success(ok);
  }

private:
  std::int64_t count(TypeRange types) const {
    return llvm::count_if(types, [&](Type type) {
      auto token = dyn_cast<irf::TokenType>(type);
      return token && token.getTransfer() == kind;
    });
  }

  void reach(Operation* op, std::int64_t flying) {
    peak = std::max(peak, flying);
    if (flying > limit && std::exchange(ok, false))
      emitError(op->getLoc()) << "bad schedule: " << flying << " transfers of "
                              << stringifyEnum(kind) << " are in flight, and the limit is "
                              << limit;
  }

  /// Returns how many are in flight as the region is left.
  std::int64_t follow(Region& region, std::int64_t atEntry) {
    std::int64_t atExit = atEntry;
    DenseMap<Block*, std::int64_t> entries;
    for (Block* block : irf::blocksInOrder(region)) {
      std::int64_t flying = entries.lookup_or(block, atEntry);
      for (Operation& op : *block) {
        reach(&op, flying);
        flying = follow(&op, flying);
      }
      for (Block* successor : block->getSuccessors())
        entries[successor] = flying;
      if (block->getNumSuccessors() == 0)
        atExit = flying;
    }
    return atExit;
  }

  std::int64_t follow(Operation* op, std::int64_t flying) {
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      flying = follow(loop.getBefore(), flying);
      follow(loop.getAfter(), flying);
      return flying;
    }
    if (isa<func::CallOp, irf::StartOp, irf::DoneOp>(op)) {
      flying -= count(op->getOperandTypes());
      if (auto call = dyn_cast<func::CallOp>(op))
        reach(op, flying + peaks.lookup(calls.calleeOf(call)));
      flying += count(op->getResultTypes());
      reach(op, flying);
      return flying;
    }
    std::int64_t after = flying;
    for (Region& region : op->getRegions())
      if (!region.empty())
        after = follow(region, flying);
    return after;
  }

  Calls& calls;
  irf::Transfer kind;
  std::int64_t limit;
  DenseMap<Operation*, std::int64_t> peaks;
  std::int64_t peak = 0;
  bool ok = true;
};

LogicalResult reportEarly(Operation* op, StringRef what, Operation* other) {
  InFlightDiagnostic error = emitError(op->getLoc());
  error << "bad schedule: '" << op->getName() << "' runs before " << what;
  error.attachNote(other->getLoc()) << "which is this '" << other->getName() << "'";
  return error;
}

LogicalResult checkOperands(Operation* op) {
  for (Value operand : op->getOperands()) {
    Operation* definition = operand.getDefiningOp();
    Operation* user = definition ? definition->getBlock()->findAncestorOpInBlock(*op) : nullptr;
    if (user && !definition->isBeforeInBlock(user))
      return reportEarly(op, "the definition of an operand", definition);
  }
  return success();
}

} // namespace

ScheduleChecker::ScheduleChecker(ModuleOp module) : module(module) {
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](Region* region) {
      for (Block* block : irf::blocksInOrder(*region)) {
        auto ops = llvm::make_pointer_range(*block);
        blocks.emplace_back(block, std::vector<Operation*>(ops.begin(), ops.end()));
      }
    });
}

LogicalResult ScheduleChecker::checkDependencies() const {
  for (const auto& [block, ops] : blocks)
    for (Operation* op : ops)
      if (op->getBlock() != block)
        return emitError(op->getLoc()) << "bad schedule: '" << op->getName() << "' left its block";
  Effects effects(module);
  for (const auto& [block, ops] : blocks) {
    if (!ops.empty() && ops.back() != &block->back())
      return reportEarly(ops.back(), "another op of the block that it ends", &block->back());
    Operation* lastEffect = nullptr;
    Operation* lastStop = nullptr;
    for (Operation* op : ops) {
      if (failed(checkOperands(op)))
        return failure();
      if (lastStop && !isa<irf::StartOp, irf::DoneOp, arith::ConstantOp>(op) &&
          op->isBeforeInBlock(lastStop))
        return reportEarly(op, "a check that may guard it", lastStop);
      if (effects.of(op) == Strength::Pure)
        continue;
      if (lastEffect && op->isBeforeInBlock(lastEffect))
        return reportEarly(op, "an earlier effect", lastEffect);
      lastEffect = op;
      if (effects.of(op) == Strength::MayStop)
        lastStop = op;
    }
  }
  return success();
}

LogicalResult ScheduleChecker::check(const std::map<std::string, unsigned>& limits) const {
  if (failed(checkDependencies()))
    return failure();
  Calls calls(module);
  for (unsigned number = 0; number <= irf::getMaxEnumValForTransfer(); ++number) {
    auto kind = static_cast<irf::Transfer>(number);
    auto limit = limits.find(stringifyEnum(kind).str());
    if (failed(Flights(calls, kind, limit == limits.end() ? 1 : limit->second).check()))
      return failure();
  }
  return success();
}

} // namespace irfarm::compiler
