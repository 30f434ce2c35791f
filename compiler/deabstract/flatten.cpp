// Definitions are visited before their uses, and each aggregate that an op or a block defines is
// replaced by a tree of packs over new leaves. So an extract always finds a pack, and costs nothing
// however wide that is. Only an op that takes a whole aggregate pays for its leaves.

#include "compiler/deabstract/rebuild.h"
#include "compiler/deabstract/split_memory.h"
#include "compiler/deabstract/steps.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// A store of more fields than this writes only the leaves that are loaded. For fewer, finding the
/// loads costs more than it saves.
constexpr std::uint32_t narrowStore = 4;

template <typename Types>
bool hasAggregate(const Types& types) {
  return llvm::any_of(types, irf::isAggregate);
}

void appendLeafTypes(TypeRange types, SmallVectorImpl<Type>& leaves) {
  for (Type type : types) {
    if (irf::isAggregate(type))
      appendLeafTypes(irf::fieldTypes(type), leaves);
    else
      leaves.push_back(type);
  }
}

SmallVector<Type> leafTypes(TypeRange types) {
  SmallVector<Type> leaves;
  appendLeafTypes(types, leaves);
  return leaves;
}

void appendLeaves(ValueRange values, SmallVectorImpl<Value>& leaves) {
  for (Value value : values) {
    if (irf::isAggregate(value.getType()))
      appendLeaves(value.getDefiningOp()->getOperands(), leaves);
    else
      leaves.push_back(value);
  }
}

SmallVector<Value> leavesOf(ValueRange values) {
  SmallVector<Value> leaves;
  appendLeaves(values, leaves);
  return leaves;
}

class Flattener {
public:
  Flattener(MLIRContext* context, irf::Layouts& layouts, std::int64_t& splitFields)
      : layouts(layouts), splitFields(splitFields), builder(context), packer(context),
        memory(builder, layouts) {
    packer.setInsertionPointToEnd(&doomed);
  }

  LogicalResult run(func::FuncOp function) {
    bool ok = splitSignature(function) && visit(function.getBody()) && splitWideCopies(function) &&
              splitWideStores(function);
    doomed.dropAllReferences();
    if (!ok)
      doomed.dropAllDefinedValueUses();
    return success(ok);
  }

private:
  /// Counts the fields that `op` is about to have split against the limit.
  bool afford(Operation* op, TypeRange types) {
    std::int64_t fields = 0;
    for (Type type : types)
      fields += layouts.of(type)->fields;
    return afford(op, fields);
  }

  bool afford(Operation* op, std::int64_t fields) {
    splitFields += fields;
    if (splitFields > maxSplitFields)
      emitError(op->getLoc()) << "splitting structs and tuples has reached " << splitFields
                              << " fields, and the limit is " << maxSplitFields;
    return splitFields <= maxSplitFields;
  }

  /// Each leaf takes the attributes of its aggregate.
  ArrayAttr spread(ArrayAttr attributes, TypeRange types) {
    if (!attributes)
      return {};
    SmallVector<Attribute> perLeaf;
    for (auto [attribute, type] : llvm::zip(attributes, types))
      perLeaf.append(layouts.of(type)->leaves, attribute);
    return builder.getArrayAttr(perLeaf);
  }

  template <typename Op>
  void spreadAttributes(Op op, TypeRange arguments, TypeRange results) {
    op.setArgAttrsAttr(spread(op.getArgAttrsAttr(), arguments));
    op.setResAttrsAttr(spread(op.getResAttrsAttr(), results));
  }

  bool splitSignature(func::FuncOp function) {
    ArrayRef<Type> arguments = function.getArgumentTypes();
    ArrayRef<Type> results = function.getResultTypes();
    if (!hasAggregate(arguments) && !hasAggregate(results))
      return true;
    if (!afford(function, arguments) || !afford(function, results))
      return false;
    spreadAttributes(function, arguments, results);
    function.setFunctionType(builder.getFunctionType(leafTypes(arguments), leafTypes(results)));
    return true;
  }

  /// Builds a value of `type` from the first of `leaves`, and drops those.
  Value assemble(Type type, Location location, ValueRange& leaves) {
    if (!irf::isAggregate(type)) {
      Value leaf = leaves.front();
      leaves = leaves.drop_front();
      return leaf;
    }
    SmallVector<Value> fields;
    for (Type field : irf::fieldTypes(type))
      fields.push_back(assemble(field, location, leaves));
    return irf::PackOp::create(packer, location, type, fields);
  }

  void replace(ValueRange values, ValueRange leaves) {
    for (Value value : values)
      value.replaceAllUsesWith(assemble(value.getType(), value.getLoc(), leaves));
  }

  bool visit(Region& region) {
    SmallVector<Block*> blocks = irf::blocksInOrder(region);
    for (Block* block : blocks) {
      if (!hasAggregate(block->getArgumentTypes()))
        continue;
      if (!afford(region.getParentOp(), block->getArgumentTypes()))
        return false;
      SmallVector<Value> old(block->getArguments());
      for (Value argument : old)
        for (Type type : leafTypes(argument.getType()))
          block->addArgument(type, argument.getLoc());
      replace(old, block->getArguments().drop_front(old.size()));
      block->eraseArguments(0, old.size());
    }
    for (Block* block : blocks)
      for (Operation& op : llvm::make_early_inc_range(*block))
        if (!visit(&op))
          return false;
    return true;
  }

  bool visit(Operation* op) {
    return llvm::TypeSwitch<Operation*, bool>(op)
        .Case<irf::BeginAccessOp, irf::EndAccessOp, irf::LoadOp, irf::StoreOp, irf::ExtractOp,
              irf::PackOp, irf::CopyOp, irf::TensorOp, arith::SelectOp, func::ConstantOp,
              func::CallIndirectOp>([&](auto typed) {
          builder.setInsertionPoint(op);
          return rewrite(typed);
        })
        .Default([&](Operation*) { return splitInPlace(op); });
  }

  bool splitInPlace(Operation* op) {
    bool takes = hasAggregate(op->getOperandTypes());
    bool gives = hasAggregate(op->getResultTypes());
    if (takes || gives) {
      if (!afford(op, op->getOperandTypes()) || !afford(op, op->getResultTypes()))
        return false;
      if (auto call = dyn_cast<func::CallOp>(op))
        spreadAttributes(call, op->getOperandTypes(), op->getResultTypes());
    }
    if (takes && isBranch(op))
      setBranchOperands(op, leavesOf(op->getOperands()));
    else if (takes)
      op->setOperands(leavesOf(op->getOperands()));
    if (gives) {
      Operation* split = withResults(op, leafTypes(op->getResultTypes()));
      finish(op, split->getResults());
      op = split;
    }
    return llvm::all_of(op->getRegions(), [&](Region& region) { return visit(region); });
  }

  bool finish(Operation* op, ValueRange leaves = {}) {
    replace(op->getResults(), leaves);
    op->erase();
    return true;
  }

  /// For an op whose result may still have users, which will all go too.
  bool finishLater(Operation* op) {
    op->moveBefore(&doomed, doomed.end());
    return true;
  }

  /// Splitting would change the type of the function value, wherever it goes.
  static bool checkFunctionValue(Operation* op, FunctionType type) {
    if (!hasAggregate(type.getInputs()) && !hasAggregate(type.getResults()))
      return true;
    emitError(op->getLoc()) << "cannot deabstract '" << op->getName()
                            << "': the structs and tuples of a function value cannot be split";
    return false;
  }

  static bool rewrite(func::ConstantOp op) {
    return checkFunctionValue(op, cast<FunctionType>(op.getType()));
  }
  static bool rewrite(func::CallIndirectOp op) {
    return checkFunctionValue(op, op.getCallee().getType());
  }
  bool rewrite(irf::BeginAccessOp op) { return finish(op, op->getOperands()); }
  bool rewrite(irf::EndAccessOp op) { return finish(op); }
  bool rewrite(irf::PackOp op) { return finishLater(op); }

  bool rewrite(irf::ExtractOp op) {
    auto pack = op.getAggregate().getDefiningOp<irf::PackOp>();
    if (!pack) // `read` has dealt with it.
      return finishLater(op);
    op.replaceAllUsesWith(pack->getOperand(op.getPosition()));
    op.erase();
    return true;
  }

  bool rewrite(irf::TensorOp op) {
    return afford(op, op->getOperandTypes()) &&
           finish(op, tensor::FromElementsOp::create(builder, op.getLoc(), op.getType(),
                                                     leavesOf(op.getElements()))
                          ->getResults());
  }

  bool rewrite(arith::SelectOp op) {
    if (!irf::isAggregate(op.getType()))
      return true;
    if (!afford(op, op.getType()))
      return false;
    SmallVector<Value> leaves = leavesOf(op.getTrueValue());
    for (auto [leaf, other] : llvm::zip(leaves, leavesOf(op.getFalseValue())))
      leaf = arith::SelectOp::create(builder, op.getLoc(), op.getCondition(), leaf, other);
    return finish(op, leaves);
  }

  /// Replaces `value` by loads from `address`. If it is only taken apart, only those parts are
  /// read.
  bool read(irf::LoadOp op, Value value, Value address) {
    if (value.use_empty() || !llvm::all_of(value.getUsers(), llvm::IsaPred<irf::ExtractOp>)) {
      if (!afford(op, value.getType()))
        return false;
      replace(value, memory.load(op.getLoc(), address));
      return true;
    }
    auto users = llvm::to_vector(value.getUsers());
    return llvm::all_of(llvm::reverse(users), [&](Operation* user) {
      auto extract = cast<irf::ExtractOp>(user);
      return read(op, extract, memory.fieldOf(address, extract.getPosition()));
    });
  }

  bool rewrite(irf::LoadOp op) {
    if (!irf::isAggregate(op.getType()))
      return true;
    bool ok = read(op, op, op.getSlot());
    op->dropAllReferences(); // So that `memory` does not take it for a load of one leaf.
    return ok && finishLater(op);
  }

  bool rewrite(irf::StoreOp op) {
    if (!irf::isAggregate(op.getValue().getType()))
      return true;
    if (layouts.of(op.getValue().getType())->fields <= narrowStore)
      return storeAll(op);
    wideStores.push_back(op);
    return true;
  }

  bool storeAll(irf::StoreOp op) {
    if (!afford(op, op.getValue().getType()))
      return false;
    memory.store(op.getLoc(), leavesOf(op.getValue()), op.getSlot());
    return finish(op);
  }

  bool splitWideStores(func::FuncOp function) {
    if (!wideStores.empty())
      memory.matchLoads(function);
    return llvm::all_of(wideStores, [&](irf::StoreOp op) {
      builder.setInsertionPoint(op);
      std::optional<MemorySplitter::Selection> loaded = memory.loadedLeaves(op, op.getSlot());
      if (!loaded)
        return storeAll(op);
      if (!afford(op, std::ssize(loaded->leaves)))
        return false;
      memory.store(op.getLoc(), op.getValue(), op.getSlot(), *loaded);
      return finish(op);
    });
  }

  bool rewrite(irf::CopyOp op) {
    if (!irf::isAggregate(irf::contentOf(op.getSource())))
      return copyAll(op);
    wideCopies.push_back(op);
    return true;
  }

  bool splitWideCopies(func::FuncOp function) {
    if (!wideCopies.empty())
      memory.matchLoads(function);
    // All are chosen first, since splitting one adds loads of its source.
    SmallVector<std::optional<std::pair<SmallVector<std::uint32_t>, std::uint32_t>>> selections;
    for (irf::CopyOp op : wideCopies) {
      std::optional<MemorySplitter::Selection> loaded = memory.loadedLeaves(op, op.getTarget());
      if (loaded && !afford(op, std::ssize(loaded->leaves)))
        return false;
      selections.push_back(
          loaded ? std::optional(std::pair(llvm::to_vector(loaded->leaves), loaded->base))
                 : std::nullopt);
    }
    for (auto [op, selection] : llvm::zip_equal(wideCopies, selections)) {
      builder.setInsertionPoint(op);
      if (selection)
        memory.copy(op.getLoc(), op.getSource(), op.getTarget(),
                    {selection->first, selection->second});
      if (!(selection ? finish(op) : copyAll(op)))
        return false;
    }
    return true;
  }

  bool copyAll(irf::CopyOp op) {
    if (!afford(op, irf::contentOf(op.getSource())))
      return false;
    memory.store(op.getLoc(), memory.load(op.getLoc(), op.getSource()), op.getTarget());
    return finish(op);
  }

  irf::Layouts& layouts;
  std::int64_t& splitFields; ///< In the whole module.
  Block doomed;              ///< The packs, and other ops that go when the function is done.
  OpBuilder builder;
  OpBuilder packer;
  MemorySplitter memory;
  // These wait until all loads are known.
  SmallVector<irf::CopyOp> wideCopies;
  SmallVector<irf::StoreOp> wideStores;
};

} // namespace

LogicalResult flatten(ModuleOp module, irf::Layouts& layouts) {
  std::int64_t splitFields = 0;
  for (auto function : module.getOps<func::FuncOp>())
    if (failed(Flattener(module.getContext(), layouts, splitFields).run(function)))
      return failure();
  return success();
}

} // namespace irfarm::compiler
