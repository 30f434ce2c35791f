// Upstream's fuseElementwiseOps merges one pair at a time, and clones the growing payload at each
// step. Here a consumer first picks all its producers, and the payload is built once.

#include "compiler/dispatch/dispatch.h"

#include <mlir/Dialect/Affine/Utils.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;
using linalg::GenericOp;

/// These bound a kernel, and so LLVM's superlinear passes. Inputs each need an address register.
constexpr unsigned maxProducers = 32;
constexpr unsigned maxInputs = 16;

/// A tensor, and the map from the consumer's loops to the element that is read.
using Read = std::pair<Value, AffineMap>;

class Group {
public:
  explicit Group(GenericOp root)
      : root(root),
        identity(AffineMap::getMultiDimIdentityMap(root.getNumLoops(), root.getContext())) {
    addReads(root, identity);
    while (!pending.empty())
      tryToAbsorb(pending.pop_back_val());
  }

  /// Replaces the root, and returns the producers that it no longer reads, consumers first.
  SmallVector<GenericOp> fuse() {
    if (absorbed.empty())
      return {};
    SmallVector<Read> inputs;
    for (const Read& read : llvm::make_first_range(reads))
      if (!absorbed.contains(read))
        inputs.push_back(read);
    auto maps = llvm::to_vector(llvm::make_second_range(inputs));
    llvm::append_range(maps, llvm::drop_begin(root.getIndexingMapsArray(), root.getNumDpsInputs()));
    // Each loop must still get its extent from some operand.
    if (root.getNumLoops() > 0 && !inversePermutation(concatAffineMaps(maps, root.getContext())))
      return {};

    OpBuilder builder(root);
    auto fused = GenericOp::create(
        builder, root.getLoc(), root.getResultTypes(),
        llvm::to_vector(llvm::make_first_range(inputs)), root.getOutputs(), maps,
        root.getIteratorTypesArray(), [&](OpBuilder& nested, Location loc, ValueRange arguments) {
          for (auto [read, argument] : llvm::zip(inputs, arguments))
            elements[read] = argument;
          linalg::YieldOp::create(
              nested, loc, emit(nested, root, identity, arguments.drop_front(inputs.size())));
        });
    root->replaceAllUsesWith(fused);
    root.erase();
    return llvm::map_to_vector(
        absorbed, [](const Read& read) { return read.first.getDefiningOp<GenericOp>(); });
  }

private:
  static AffineMap loopsOf(GenericOp producer, AffineMap element) {
    AffineMap output = producer.getIndexingMapsArray().back();
    return output.getNumDims() == 0 ? element : inversePermutation(output).compose(element);
  }

  /// `loops` maps the root's loops to those of `op`.
  static Read readOf(GenericOp op, OpOperand* input, AffineMap loops) {
    return {input->get(), op.getMatchingIndexingMap(input).compose(loops)};
  }

  void addReads(GenericOp op, AffineMap loops) {
    for (OpOperand* input : op.getDpsInputOperands()) {
      pending.push_back(readOf(op, input, loops));
      ++reads[pending.back()];
    }
  }

  void tryToAbsorb(Read read) {
    auto producer = read.first.getDefiningOp<GenericOp>();
    if (!producer || absorbed.contains(read) || absorbed.size() >= maxProducers ||
        !isElementwise(producer) ||
        reads.size() - absorbed.size() + producer.getNumDpsInputs() > maxInputs + 1)
      return;
    // Composing such maps could simplify away the reason for which the kernel checks them.
    if (!irf::hasExactBounds(read.second) ||
        !llvm::all_of(producer.getIndexingMapsArray(), irf::hasExactBounds))
      return;
    // Otherwise the group must hold every use, and compute each element once.
    if (!isFreeToRepeat(producer) &&
        (producer->getBlock() != root->getBlock() || !read.second.isPermutation() ||
         !read.first.hasNUses(reads[read])))
      return;
    absorbed.insert(read);
    addReads(producer, loopsOf(producer, read.second));
  }

  /// Clones the payload of `op`, after those that it reads, and returns what it yields.
  SmallVector<Value> emit(OpBuilder& builder, GenericOp op, AffineMap loops, ValueRange outputs) {
    IRMapping mapping;
    mapping.map(op.getRegionOutputArgs(), outputs);
    for (OpOperand* input : op.getDpsInputOperands()) {
      Read read = readOf(op, input, loops);
      if (!elements.contains(read)) {
        auto producer = read.first.getDefiningOp<GenericOp>();
        Value element = emit(builder, producer, loopsOf(producer, read.second), {})[0];
        elements[read] = element;
      }
      mapping.map(op.getMatchingBlockArgument(input), elements[read]);
    }
    for (auto index : op.getBody()->getOps<linalg::IndexOp>()) {
      SmallVector<Value> indices;
      for (unsigned loop = 0; loop < loops.getNumDims(); ++loop)
        indices.push_back(linalg::IndexOp::create(builder, index.getLoc(), loop));
      mapping.map(index.getResult(),
                  affine::expandAffineExpr(builder, index.getLoc(), loops.getResult(index.getDim()),
                                           indices, {}));
    }
    for (Operation& nested : op.getBody()->without_terminator())
      if (!isa<linalg::IndexOp>(nested))
        builder.clone(nested, mapping);
    return llvm::map_to_vector(op.getBody()->back().getOperands(),
                               [&](Value value) { return mapping.lookupOrDefault(value); });
  }

  GenericOp root;
  AffineMap identity;
  llvm::MapVector<Read, unsigned> reads; ///< With the number of operands that make each.
  SmallVector<Read> pending;
  llvm::SetVector<Read> absorbed;
  DenseMap<Read, Value> elements;
};

} // namespace

bool isElementwise(GenericOp op) {
  return op->getNumResults() == 1 && op.getIndexingMapsArray().back().isPermutation() &&
         op.getRegionOutputArgs()[0].use_empty();
}

/// A transpose would spoil the locality of a consumer that reads it many times.
bool isFreeToRepeat(GenericOp op) {
  auto isBroadcast = [](AffineMap map) { return map.getNumResults() < map.getNumDims(); };
  return llvm::all_of(op.getBody()->without_terminator(), llvm::IsaPred<arith::ConstantOp>) &&
         llvm::all_of(llvm::drop_end(op.getIndexingMapsArray()), isBroadcast);
}

Value addInput(GenericOp op, Value tensor, AffineMap map) {
  unsigned position = op.getNumDpsInputs();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.insert(maps.begin() + position, map);
  op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
  op.getInputsMutable().append(tensor);
  return op.getBody()->insertArgument(position, getElementTypeOrSelf(tensor), op.getLoc());
}

std::int64_t fuseProducers(ModuleOp module) {
  std::int64_t merged = 0;
  for (auto function : module.getOps<func::FuncOp>()) {
    SmallVector<GenericOp> generics;
    irf::walkHostOps(function.getBody(), [&](Operation* op) {
      if (auto generic = dyn_cast<GenericOp>(op))
        generics.push_back(generic);
      return true;
    });
    DenseSet<Operation*> absorbed;
    for (GenericOp op : llvm::reverse(generics)) {
      if (absorbed.contains(op) && op->use_empty()) {
        op.erase();
        continue;
      }
      SmallVector<GenericOp> producers = Group(op).fuse();
      absorbed.insert(producers.begin(), producers.end());
      merged += std::ssize(producers);
    }
  }
  return merged;
}

} // namespace irfarm::compiler
