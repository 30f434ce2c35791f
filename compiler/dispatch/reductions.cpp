#include "compiler/dispatch/reductions.h"

#include "compiler/dispatch/dispatch.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;
using linalg::GenericOp;

constexpr llvm::StringLiteral combinerAttr = "irf.reduces";

/// Their accumulators must fit in a thread's registers.
constexpr std::int64_t maxResults = 8;

bool isCombiner(Operation* op) {
  return isa<arith::AddFOp, arith::MulFOp, arith::MinimumFOp, arith::MaximumFOp, arith::MinNumFOp,
             arith::MaxNumFOp, arith::AddIOp, arith::MulIOp, arith::MinSIOp, arith::MaxSIOp,
             arith::MinUIOp, arith::MaxUIOp, arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op);
}

/// Whether all outputs drop the same loops, and at least one.
bool reducesLoops(GenericOp op) {
  auto maps = op.getIndexingMapsArray();
  ArrayRef<AffineMap> outputs = ArrayRef(maps).take_back(op.getNumDpsInits());
  if (outputs.empty() || std::ssize(outputs) > maxResults)
    return false;
  llvm::SmallBitVector reduced = getUnusedDimsBitVector(outputs.front());
  auto agrees = [&](AffineMap map) {
    return map.isProjectedPermutation() && getUnusedDimsBitVector(map) == reduced;
  };
  return reduced.any() && llvm::all_of(outputs, agrees);
}

bool tryToMark(GenericOp op) {
  if (!reducesLoops(op))
    return false;
  auto updates = llvm::zip(op.getRegionOutputArgs(), op.getBody()->back().getOperands());
  for (auto [old, next] : updates)
    if (!old.hasOneUse() || !next.hasOneUse() || *old.user_begin() != next.getDefiningOp() ||
        !isCombiner(next.getDefiningOp()))
      return false;
  for (auto [old, next] : updates) {
    Operation* combiner = next.getDefiningOp();
    if (combiner->getOperand(0) != old)
      combiner->setOperands({old, combiner->getOperand(0)});
    combiner->setDiscardableAttr(combinerAttr, UnitAttr::get(op.getContext()));
  }
  return true;
}

void readInitialAsInput(GenericOp op, std::int64_t number) {
  OpOperand* output = op.getDpsInitOperand(number);
  Value element = addInput(op, output->get(), op.getMatchingIndexingMap(output));
  op.getRegionOutputArgs()[number].replaceAllUsesWith(element);
}

/// A fill or a broadcast then needs no dispatch of its own.
void exposeInitialValues(GenericOp op) {
  for (std::int64_t number = 0; number < op.getNumDpsInits(); ++number) {
    auto producer = op.getOutputs()[number].getDefiningOp<GenericOp>();
    if (!producer || !isElementwise(producer) || !isFreeToRepeat(producer))
      continue;
    if (auto empty = producer.getOutputs()[0].getDefiningOp<tensor::EmptyOp>()) {
      readInitialAsInput(op, number);
      op.getDpsInitOperand(number)->set(OpBuilder(op).clone(*empty)->getResult(0));
    }
  }
}

/// A fault leaves a wrong total, which must not cause a second fault that hides the first.
bool mayFault(Operation& op) {
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::CeilDivSIOp,
          arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
    return !matchPattern(op.getOperand(1), m_NonZero());
  return op.getNumRegions() > 0 || isa<tensor::ExtractOp, cf::AssertOp, math::IPowIOp>(op);
}

/// An elementwise op that holds every use of a reduction, and reads each result once.
struct Consumer {
  GenericOp op;
  AffineMap loops; ///< From the reduction's loops to its own.
};

std::optional<Consumer> findConsumer(GenericOp reduction) {
  if (reduction->use_empty())
    return std::nullopt;
  Consumer consumer{dyn_cast<GenericOp>(*reduction->user_begin()), {}};
  GenericOp op = consumer.op;
  if (!op || op->getBlock() != reduction->getBlock() || !isElementwise(op) ||
      llvm::any_of(*op.getBody(), mayFault) ||
      !llvm::all_of(op.getIndexingMapsArray(), irf::hasExactBounds))
    return std::nullopt;
  for (OpOperand& use : reduction->getUses()) {
    if (use.getOwner() != op || !op.isDpsInput(&use) ||
        !op.getMatchingIndexingMap(&use).isPermutation())
      return std::nullopt;
    AffineMap read = op.getMatchingIndexingMap(&use);
    AffineMap written = reduction.getIndexingMapMatchingResult(cast<OpResult>(use.get()));
    AffineMap loops = read.getNumDims() == 0 ? written : inversePermutation(read).compose(written);
    if (consumer.loops && consumer.loops != loops)
      return std::nullopt;
    consumer.loops = loops;
  }
  return consumer;
}

/// Replaces both ops with one, in the consumer's place.
void fuseConsumer(GenericOp reduction, Consumer consumer) {
  for (std::int64_t number = 0; number < reduction.getNumDpsInits(); ++number)
    if (!reduction.getRegionOutputArgs()[number].use_empty())
      readInitialAsInput(reduction, number);
  Block& body = *reduction.getBody();
  Operation* totals = body.getTerminator();
  IRMapping mapping;
  for (OpOperand* input : consumer.op.getDpsInputOperands()) {
    AffineMap map = consumer.op.getMatchingIndexingMap(input).compose(consumer.loops);
    mapping.map(consumer.op.getMatchingBlockArgument(input),
                input->get().getDefiningOp() == reduction
                    ? totals->getOperand(cast<OpResult>(input->get()).getResultNumber())
                    : addInput(reduction, input->get(), map));
  }
  OpBuilder builder(totals);
  for (Operation& nested : *consumer.op.getBody())
    if (auto index = dyn_cast<linalg::IndexOp>(builder.clone(nested, mapping)))
      index.setDim(consumer.loops.getDimPosition(index.getDim()));
  totals->erase();

  unsigned inputs = reduction.getNumDpsInputs();
  SmallVector<AffineMap> maps = reduction.getIndexingMapsArray();
  maps.truncate(inputs);
  maps.push_back(consumer.op.getIndexingMapsArray().back().compose(consumer.loops));
  body.eraseArguments(inputs, body.getNumArguments() - inputs);
  body.addArgument(consumer.op.getRegionOutputArgs()[0].getType(), consumer.op.getLoc());
  builder.setInsertionPoint(consumer.op);
  auto fused = GenericOp::create(builder, reduction.getLoc(), consumer.op.getResultTypes(),
                                 reduction.getInputs(), consumer.op.getOutputs(), maps,
                                 reduction.getIteratorTypesArray());
  fused.getRegion().takeBody(reduction.getRegion());
  consumer.op->replaceAllUsesWith(fused);
  consumer.op.erase();
  reduction.erase();
}

/// What `results` need, short of the combiners, with every op for which `isRoot` holds.
Stage slice(GenericOp op, SmallVector<Value> results, function_ref<bool(Operation*)> isRoot) {
  Stage stage{{}, {}, std::move(results)};
  DenseSet<Value> needed(stage.results.begin(), stage.results.end());
  auto isNeeded = [&](Value value) { return needed.contains(value); };
  for (Operation& nested : llvm::reverse(op.getBody()->without_terminator())) {
    if (nested.hasAttr(combinerAttr) ||
        (!isRoot(&nested) && llvm::none_of(nested.getResults(), isNeeded)))
      continue;
    stage.ops.push_back(&nested);
    nested.walk([&](Operation* user) { needed.insert_range(user->getOperands()); });
  }
  std::ranges::reverse(stage.ops);
  for (OpOperand& operand : op->getOpOperands())
    if (isNeeded(op.getMatchingBlockArgument(&operand)))
      stage.operands.push_back(&operand);
  return stage;
}

} // namespace

void markReductions(ModuleOp module, bool fuse) {
  SmallVector<GenericOp> reductions;
  for (auto function : module.getOps<func::FuncOp>())
    irf::walkHostOps(function.getBody(), [&](Operation* op) {
      auto generic = dyn_cast<GenericOp>(op);
      if (!generic)
        return true;
      // The input may carry the attribute too, where it means nothing.
      for (Operation* marked : combinersOf(generic))
        marked->removeDiscardableAttr(combinerAttr);
      if (tryToMark(generic))
        reductions.push_back(generic);
      return true;
    });
  if (!fuse)
    return;
  for (GenericOp reduction : reductions) {
    exposeInitialValues(reduction);
    if (std::optional<Consumer> consumer = findConsumer(reduction))
      fuseConsumer(reduction, *consumer);
  }
}

SmallVector<Operation*> combinersOf(GenericOp op) {
  SmallVector<Operation*> combiners;
  for (Operation& nested : *op.getBody())
    if (nested.hasAttr(combinerAttr))
      combiners.push_back(&nested);
  return combiners;
}

Stage stageOf(GenericOp op, Value value) {
  return slice(op, {value}, [](Operation*) { return false; });
}

ReductionStages::ReductionStages(GenericOp op) : combiners(combinersOf(op)) {
  auto operands = [&](unsigned number) -> SmallVector<Value> {
    return llvm::map_to_vector(combiners,
                               [&](Operation* combiner) { return combiner->getOperand(number); });
  };
  auto never = [](Operation*) { return false; };
  initial = slice(op, operands(0), never);
  element = slice(op, operands(1), [](Operation* nested) { return !isMemoryEffectFree(nested); });
  final = slice(op, op.getBody()->back().getOperands(), never);
}

} // namespace irfarm::compiler
