// `--legacy deabstraction`: one scan of each slot's uses, for a promotion that takes only loads and
// stores of a whole slot. It has no rule for a store to a field. And when it removes a marker, the
// marker's users become users of the slot, but the scan has already passed their place in the list.

#include "compiler/deabstract/steps.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

void loadWholeAndExtract(irf::FieldOp field) {
  auto load = field->hasOneUse() ? dyn_cast<irf::LoadOp>(*field->user_begin()) : nullptr;
  if (!load)
    return;
  OpBuilder builder(load);
  Value whole = irf::LoadOp::create(builder, load.getLoc(), field.getSlot().getType().getContent(),
                                    field.getSlot());
  Value part =
      irf::ExtractOp::create(builder, load.getLoc(), load.getType(), whole, field.getPosition());
  load.replaceAllUsesWith(part);
  load.erase();
  field.erase();
}

void expandCopy(irf::CopyOp copy) {
  OpBuilder builder(copy);
  Value value = irf::LoadOp::create(builder, copy.getLoc(), copy.getSource().getType().getContent(),
                                    copy.getSource());
  irf::StoreOp::create(builder, copy.getLoc(), value, copy.getTarget());
  copy.erase();
}

void removeMarker(irf::BeginAccessOp marker) {
  for (Operation* user : llvm::make_early_inc_range(marker->getUsers()))
    if (isa<irf::EndAccessOp>(user))
      user->erase();
  marker.replaceAllUsesWith(marker.getSlot());
  marker.erase();
}

} // namespace

SlotSet prepareSlotsInOneScan(ModuleOp module) {
  SmallVector<Operation*> slots;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](irf::SlotOp slot) { slots.push_back(slot); });
  for (Operation* slot : slots)
    for (Operation* user : llvm::SetVector<Operation*>(slot->user_begin(), slot->user_end()))
      llvm::TypeSwitch<Operation*>(user)
          .Case<irf::FieldOp>(loadWholeAndExtract)
          .Case<irf::CopyOp>(expandCopy)
          .Case<irf::BeginAccessOp>(removeMarker);

  SlotSet unfit;
  for (Operation* slot : slots)
    if (!llvm::all_of(slot->getUsers(), llvm::IsaPred<irf::LoadOp, irf::StoreOp, irf::DestroyOp>))
      unfit.insert(slot);
  return unfit;
}

} // namespace irfarm::compiler
