#include "compiler/deabstract/deabstract.h"

#include "compiler/deabstract/rebuild.h"

#include <mlir/IR/Threading.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

struct EqualOps : llvm::DenseMapInfo<Operation*> {
  static unsigned getHashValue(Operation* op) {
    return OperationEquivalence::computeHash(op, OperationEquivalence::directHashValue,
                                             OperationEquivalence::ignoreHashValue,
                                             OperationEquivalence::IgnoreLocations);
  }

  static bool isEqual(Operation* left, Operation* right) {
    auto isMarker = [](Operation* op) { return op == getEmptyKey() || op == getTombstoneKey(); };
    if (left == right || isMarker(left) || isMarker(right))
      return left == right;
    // Its value comes from the op around it.
    if (isa<linalg::IndexOp>(left) && left->getParentOp() != right->getParentOp())
      return false;
    return OperationEquivalence::isEquivalentTo(left, right, OperationEquivalence::IgnoreLocations);
  }
};

/// Upstream folds an element of a constant without looking at its indices.
bool mayBeOutOfRange(Operation* op) {
  auto extract = dyn_cast<tensor::ExtractOp>(op);
  auto isInside = [](Value index, std::int64_t extent) {
    std::optional<std::int64_t> known = getConstantIntValue(index);
    return known && *known >= 0 && *known < extent;
  };
  return extract && !llvm::all_of_zip(extract.getIndices(),
                                      extract.getTensor().getType().getShape(), isInside);
}

/// Folding tensors would evaluate the program, at a cost that follows its extents. An initializer
/// is the exception, since it spells out each element.
bool isFoldable(Operation* op) {
  if (auto initializer = dyn_cast<tensor::FromElementsOp>(op))
    return initializer.getType().getElementType().isSignlessIntOrIndexOrFloat();
  return !isa<arith::ConstantOp>(op) && llvm::none_of(op->getResults(), irf::isTensor) &&
         !mayBeOutOfRange(op);
}

class Simplifier {
public:
  void run(Region& region) {
    for (Block* block : keepReachableBlocks(region)) {
      std::size_t outer = scope.size();
      for (Operation& op : llvm::make_early_inc_range(*block))
        visit(&op);
      while (scope.size() > outer)
        available.erase(scope.pop_back_val());
    }
  }

private:
  void visit(Operation* op) {
    for (Region& region : op->getRegions())
      run(region);
    if (op->getNumRegions() > 0 || op->getNumResults() == 0 || !isMemoryEffectFree(op))
      return;
    if (isFoldable(op)) {
      OpBuilder builder(op);
      SmallVector<Value> values;
      SmallVector<Operation*> constants;
      if (succeeded(builder.tryFold(op, values, &constants)) && !values.empty()) {
        op->replaceAllUsesWith(values);
        op->erase();
        llvm::for_each(constants, [&](Operation* constant) { merge(constant); });
        return;
      }
    }
    // Sharing an empty tensor would make each of its writers copy it.
    if (!isa<tensor::EmptyOp>(op))
      merge(op);
  }

  void merge(Operation* op) {
    auto [first, isNew] = available.insert(op);
    if (isNew) {
      scope.push_back(op);
    } else {
      op->replaceAllUsesWith(*first);
      op->erase();
    }
  }

  llvm::DenseSet<Operation*, EqualOps> available;
  SmallVector<Operation*> scope; ///< What `available` holds, innermost block last.
};

/// Users go before their definitions, so one sweep removes whole chains.
void eraseDeadOps(Region& region) {
  SmallVector<Block*> blocks = irf::blocksInOrder(region);
  for (Block* block : llvm::reverse(blocks))
    for (Operation& op : llvm::make_early_inc_range(llvm::reverse(*block))) {
      if (isOpTriviallyDead(&op))
        op.erase();
      else
        llvm::for_each(op.getRegions(), eraseDeadOps);
    }
}

} // namespace

void simplify(ModuleOp module) {
  // A vector, because parallelForEach advances from the start of its range to each item.
  auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
  parallelForEach(module.getContext(), functions, [](func::FuncOp function) {
    Simplifier().run(function.getBody());
    eraseDeadOps(function.getBody());
  });
}

} // namespace irfarm::compiler
