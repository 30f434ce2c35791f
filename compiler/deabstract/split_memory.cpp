#include "compiler/deabstract/split_memory.h"

namespace irfarm::compiler {

using namespace mlir;
using irf::contentOf;

Value MemorySplitter::fieldOf(Value address, std::uint32_t position) {
  Value& field = fields[{address, position}];
  if (!field) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(address);
    auto type =
        irf::SlotType::get(builder.getContext(), irf::fieldTypes(contentOf(address))[position]);
    field = irf::FieldOp::create(builder, address.getLoc(), type, address, position);
  }
  return field;
}

void MemorySplitter::forEachLeaf(Value address, function_ref<void(Value)> use) {
  Type content = contentOf(address);
  if (!irf::isAggregate(content))
    return use(address);
  for (std::uint32_t position = 0; position < irf::fieldTypes(content).size(); ++position)
    forEachLeaf(fieldOf(address, position), use);
}

SmallVector<Value> MemorySplitter::load(Location location, Value address) {
  SmallVector<Value> leaves;
  forEachLeaf(address, [&](Value leaf) {
    leaves.push_back(irf::LoadOp::create(builder, location, contentOf(leaf), leaf));
  });
  return leaves;
}

void MemorySplitter::store(Location location, ArrayRef<Value> leaves, Value address) {
  forEachLeaf(address, [&](Value leaf) {
    irf::StoreOp::create(builder, location, leaves.consume_front(), leaf);
  });
}

std::uint32_t MemorySplitter::offsetOf(irf::FieldOp field) {
  return layouts.of(contentOf(field.getSlot()))->firstLeaf[field.getPosition()];
}

std::optional<MemorySplitter::Leaves> MemorySplitter::findLoads(Value slot) {
  Leaves leaves;
  SmallVector<std::pair<Value, std::uint32_t>> pending{{slot, 0}};
  while (!pending.empty()) {
    auto [address, base] = pending.pop_back_val();
    for (OpOperand& use : address.getUses()) {
      Operation* user = use.getOwner();
      if (auto field = dyn_cast<irf::FieldOp>(user))
        pending.emplace_back(field, base + offsetOf(field));
      else if (isa<irf::LoadOp>(user))
        leaves.push_back(base);
      else if (!isa<irf::StoreOp, irf::DestroyOp>(user) ||
               use.getOperandNumber() + 1 != user->getNumOperands())
        return std::nullopt;
    }
  }
  llvm::sort(leaves);
  leaves.erase(llvm::unique(leaves), leaves.end());
  return leaves;
}

std::pair<Value, std::uint32_t> MemorySplitter::locate(Value address) {
  std::uint32_t base = 0;
  while (auto field = address.getDefiningOp<irf::FieldOp>()) {
    base += offsetOf(field);
    address = field.getSlot();
  }
  return {address, base};
}

void MemorySplitter::findOverwrittenStores(func::FuncOp function) {
  using Place = std::tuple<Block*, Value, std::uint32_t, Type>;
  DenseMap<Place, std::pair<Operation*, std::size_t>> latest;
  function.walk([&](Operation* op) {
    if (auto load = dyn_cast<irf::LoadOp>(op)) {
      auto [slot, leaf] = locate(load.getSlot());
      history[slot].push_back(leaf);
    }
    auto store = dyn_cast<irf::StoreOp>(op);
    if (!store || !irf::isAggregate(store.getValue().getType()))
      return;
    auto [slot, base] = locate(store.getSlot());
    std::size_t now = history[slot].size();
    auto [previous, since] = std::exchange(
        latest[{op->getBlock(), slot, base, store.getValue().getType()}], std::pair(op, now));
    if (previous)
      lifetimes[previous] = {since, now};
  });
}

std::optional<MemorySplitter::Selection> MemorySplitter::loadedLeaves(irf::StoreOp store) {
  auto [address, base] = locate(store.getSlot());
  if (!address.getDefiningOp<irf::SlotOp>())
    return std::nullopt;
  auto [entry, isNew] = loads.try_emplace(address);
  if (isNew)
    entry->second = findLoads(address);
  if (!entry->second)
    return std::nullopt;
  const Leaves& all = *entry->second;
  std::uint32_t end = base + layouts.of(store.getValue().getType())->leaves;
  ArrayRef<std::uint32_t> ever(llvm::lower_bound(all, base), llvm::lower_bound(all, end));
  auto lifetime = lifetimes.find(store);
  if (lifetime == lifetimes.end())
    return Selection{ever, base};
  auto [since, until] = lifetime->second;
  if (until - since > ever.size()) // Sifting the loads would cost more than it can save.
    return Selection{ever, base};
  selected.clear();
  for (std::uint32_t leaf : ArrayRef(history[address]).slice(since, until - since))
    if (leaf >= base && leaf < end)
      selected.push_back(leaf);
  llvm::sort(selected);
  selected.erase(llvm::unique(selected), selected.end());
  return Selection{selected, base};
}

void MemorySplitter::store(Location location, Value value, Value address, Selection selection) {
  if (!irf::isAggregate(value.getType())) {
    irf::StoreOp::create(builder, location, value, address);
    return;
  }
  ArrayRef<std::uint32_t> starts = layouts.of(value.getType())->firstLeaf;
  for (ArrayRef<std::uint32_t> rest = selection.leaves; !rest.empty();) {
    std::uint32_t position =
        llvm::upper_bound(starts, rest[0] - selection.base) - starts.begin() - 1;
    Value part = value.getDefiningOp()->getOperand(position);
    std::uint32_t base = selection.base + starts[position];
    const std::uint32_t* end = llvm::lower_bound(rest, base + layouts.of(part.getType())->leaves);
    store(location, part, fieldOf(address, position), {{rest.begin(), end}, base});
    rest = {end, rest.end()};
  }
}

} // namespace irfarm::compiler
