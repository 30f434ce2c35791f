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
  SmallVector<Value> pending{slot};
  while (!pending.empty())
    for (OpOperand& use : pending.pop_back_val().getUses()) {
      Operation* user = use.getOwner();
      if (auto field = dyn_cast<irf::FieldOp>(user))
        pending.push_back(field);
      else if (!isa<irf::LoadOp, irf::StoreOp, irf::CopyOp, irf::DestroyOp>(user) ||
               use.getOperandNumber() + 1 != user->getNumOperands())
        return std::nullopt;
    }
  Leaves leaves = history.lookup(slot);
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

void MemorySplitter::matchLoads(func::FuncOp function) {
  loads.clear();
  served.clear();
  history.clear();
  lifetimes.clear();
  // Straight code is named by its first block, and goes on through jumps to the next block.
  DenseMap<Block*, Block*> starts;
  function.walk<WalkOrder::PreOrder>([&](Block* block) {
    Block* before = block->getSinglePredecessor();
    bool goesOn = before && before == block->getPrevNode() && before->getNumSuccessors() == 1;
    Block* start = goesOn ? starts.lookup(before) : block;
    starts[block] = start;
  });
  struct Cover {
    Operation* store = nullptr;
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };
  DenseMap<Value, Cover> lastCovers;
  using Place = std::tuple<Block*, Value, std::uint32_t, Type>;
  DenseMap<Place, std::pair<Operation*, std::size_t>> latest;
  function.walk([&](Operation* op) {
    Block* start = starts.lookup(op->getBlock());
    if (auto load = dyn_cast<irf::LoadOp>(op)) {
      auto [slot, leaf] = locate(load.getSlot());
      Cover cover = lastCovers.lookup(slot);
      bool isServed = cover.first <= leaf && leaf < cover.end &&
                      starts.lookup(cover.store->getBlock()) == start;
      (isServed ? served[cover.store] : history[slot]).push_back(leaf);
    }
    if (!isa<irf::StoreOp, irf::CopyOp>(op) || !irf::isAggregate(contentOf(op->getOperand(1))))
      return;
    Type type = contentOf(op->getOperand(1));
    auto [slot, base] = locate(op->getOperand(1));
    lastCovers[slot] = {op, base, static_cast<std::uint32_t>(base + layouts.of(type)->leaves)};
    std::size_t now = history[slot].size();
    auto [previous, since] = std::exchange(latest[{start, slot, base, type}], std::pair(op, now));
    if (previous)
      lifetimes[previous] = {since, now};
  });
}

std::optional<MemorySplitter::Selection> MemorySplitter::loadedLeaves(Operation* write,
                                                                      Value target) {
  auto [address, base] = locate(target);
  if (!address.getDefiningOp<irf::SlotOp>())
    return std::nullopt;
  auto [entry, isNew] = loads.try_emplace(address);
  if (isNew)
    entry->second = findLoads(address);
  if (!entry->second)
    return std::nullopt;
  const Leaves& all = *entry->second;
  std::uint32_t end = base + layouts.of(contentOf(target))->leaves;
  ArrayRef<std::uint32_t> ever(llvm::lower_bound(all, base), llvm::lower_bound(all, end));
  ArrayRef<std::uint32_t> others = ever;
  // Sifting more loads than that would cost more than it can save.
  if (auto lifetime = lifetimes.find(write); lifetime != lifetimes.end())
    if (auto [since, until] = lifetime->second; until - since <= ever.size())
      others = ArrayRef(history[address]).slice(since, until - since);
  selected = served.lookup(write);
  llvm::copy_if(others, std::back_inserter(selected),
                [&](std::uint32_t leaf) { return leaf >= base && leaf < end; });
  llvm::sort(selected);
  selected.erase(llvm::unique(selected), selected.end());
  return Selection{selected, base};
}

void MemorySplitter::copy(Location location, Value source, Value target, Selection selection) {
  for (std::uint32_t leaf : selection.leaves) {
    Value from = source;
    Value to = target;
    for (leaf -= selection.base; irf::isAggregate(contentOf(from));) {
      ArrayRef<std::uint32_t> starts = layouts.of(contentOf(from))->firstLeaf;
      std::uint32_t position = llvm::upper_bound(starts, leaf) - starts.begin() - 1;
      leaf -= starts[position];
      from = fieldOf(from, position);
      to = fieldOf(to, position);
    }
    irf::StoreOp::create(builder, location,
                         irf::LoadOp::create(builder, location, contentOf(from), from), to);
  }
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
