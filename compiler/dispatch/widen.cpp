// A total in f16 stops growing at 2,048 times its terms, so sums and products are kept in f32.

#include "compiler/dispatch/dispatch.h"
#include "compiler/dispatch/shape_builder.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;
using linalg::GenericOp;

bool isNarrow(Type type) { return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32; }

/// The ops that take an output from its old value to its new one. Empty unless they add or
/// multiply, and nothing else sees a partial total, whose rounding would then be part of a result.
SetVector<Operation*> findUpdates(GenericOp op, unsigned number) {
  OpOperand& yielded = op.getBody()->back().getOpOperand(number);
  SetVector<Operation*> updates;
  SmallVector<Value> totals{op.getRegionOutputArgs()[number]};
  while (!totals.empty())
    for (OpOperand& use : totals.pop_back_val().getUses()) {
      Operation* user = use.getOwner();
      if (&use == &yielded)
        continue;
      if (!isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, math::FmaOp, arith::SelectOp>(user))
        return {};
      if (updates.insert(user))
        totals.push_back(user->getResult(0));
    }
  if (!updates.contains(yielded.get().getDefiningOp()) ||
      llvm::all_of(updates, llvm::IsaPred<arith::SelectOp>))
    return {};
  return updates;
}

/// The products of a matmul are exact in f32, and can then be fused with their sums.
void addProducts(GenericOp op, SetVector<Operation*>& updates) {
  SmallVector<Operation*> products;
  for (Operation* update : updates)
    if (isa<arith::AddFOp, arith::SubFOp>(update))
      for (Value term : update->getOperands())
        if (auto product = term.getDefiningOp<arith::MulFOp>();
            product && term.hasOneUse() && product->getParentOp() == op)
          products.push_back(product);
  updates.insert_range(products);
}

void computeIn(Type wide, ArrayRef<Operation*> updates) {
  for (Operation* update : updates)
    update->getResult(0).setType(wide);
  for (Operation* update : updates) {
    ImplicitLocOpBuilder builder(update->getLoc(), update);
    for (OpOperand& operand : update->getOpOperands())
      if (isNarrow(operand.get().getType()))
        operand.set(arith::ExtFOp::create(builder, wide, operand.get()));
  }
}

/// A generic that applies `Conversion` to each element.
template <typename Conversion>
Value convert(ShapeBuilder& builder, Value tensor, RankedTensorType type) {
  Value output = builder.empty(type, tensor::getMixedSizes(builder, builder.getLoc(), tensor));
  SmallVector<AffineMap> maps(2, builder.getMultiDimIdentityMap(type.getRank()));
  SmallVector<utils::IteratorType> loops(type.getRank(), utils::IteratorType::parallel);
  auto build = [&](OpBuilder& nested, Location loc, ValueRange elements) {
    Value element = Conversion::create(nested, loc, type.getElementType(), elements[0]);
    linalg::YieldOp::create(nested, loc, element);
  };
  return GenericOp::create(builder, builder.getLoc(), type, tensor, output, maps, loops, build)
      .getResult(0);
}

void widenOutput(GenericOp op, unsigned number) {
  OpOperand* output = op.getDpsInitOperand(number);
  Value result = op->getResult(number);
  auto narrow = cast<RankedTensorType>(result.getType());
  if (!isNarrow(narrow.getElementType()) || op.getMatchingIndexingMap(output).isPermutation())
    return;
  SetVector<Operation*> updates = findUpdates(op, number);
  if (updates.empty())
    return;
  ShapeBuilder builder(op);
  RankedTensorType wide = narrow.clone(builder.getF32Type());
  addProducts(op, updates);
  op.getMatchingBlockArgument(output).setType(wide.getElementType());
  computeIn(wide.getElementType(), updates.getArrayRef());

  output->set(convert<arith::ExtFOp>(builder, output->get(), wide));
  auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
  result.setType(wide);
  builder.setInsertionPointAfter(op);
  Value rounded = convert<arith::TruncFOp>(builder, result, narrow);
  for (OpOperand* use : uses)
    use->set(rounded);
}

} // namespace

void widenAccumulators(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    irf::walkHostOps(function.getBody(), [](Operation* op) {
      if (auto generic = dyn_cast<GenericOp>(op); generic && generic.getNumReductionLoops() > 0)
        for (unsigned number = 0; number < op->getNumResults(); ++number)
          widenOutput(generic, number);
      return true;
    });
}

} // namespace irfarm::compiler
