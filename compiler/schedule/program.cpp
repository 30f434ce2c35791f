#include "compiler/schedule/program.h"

#include "compiler/dialect/async.h"
#include "compiler/schedule/core/tuning.h"
#include "compiler/schedule/cost_model.h"
#include "compiler/schedule/paired_blocks.h"

#include <deque>

namespace irfarm::compiler::schedule {
namespace {

using namespace mlir;

static_assert(resourceCount == irf::getMaxEnumValForTransfer() + 1);

std::uint8_t resourceOf(Type token) {
  return static_cast<std::uint8_t>(cast<irf::TokenType>(token).getTransfer());
}

Slots countTokens(TypeRange types) {
  Slots slots;
  for (Type type : types)
    if (isa<irf::TokenType>(type))
      ++slots[resourceOf(type)];
  return slots;
}

bool isPartOfItsUser(Operation* op) {
  return isa<tensor::EmptyOp>(op) && op->getResult(0).hasOneUse() &&
         op->getResult(0).user_begin()->getBlock() == op->getBlock();
}

bool isScalarConstant(Operation* op) {
  return isa<arith::ConstantOp>(op) && irf::isScalar(op->getResult(0));
}

std::int64_t tripsOf(scf::ForOp loop) {
  std::optional<std::int64_t> lower = getConstantIntValue(loop.getLowerBound());
  std::optional<std::int64_t> upper = getConstantIntValue(loop.getUpperBound());
  std::optional<std::int64_t> step = getConstantIntValue(loop.getStep());
  if (!lower || !upper || step <= 0 || (loop.getUnsignedCmp() && (*lower < 0 || *upper < 0)))
    return tuning::nominalTrips;
  if (*upper <= *lower)
    return 0;
  std::uint64_t span = static_cast<std::uint64_t>(*upper) - static_cast<std::uint64_t>(*lower);
  return static_cast<std::int64_t>(std::min<std::uint64_t>((span - 1) / *step + 1, forever));
}

template <typename T>
Run append(std::vector<T>& all, std::vector<T>& part) {
  Run run{static_cast<std::uint32_t>(all.size()), static_cast<std::uint32_t>(part.size())};
  if (all.empty())
    all.swap(part);
  else
    all.insert(all.end(), part.begin(), part.end());
  part.clear();
  return run;
}

class Reader {
public:
  explicit Reader(CostModel& costs) : costs(costs) {}

  FailureOr<Program> run(ModuleOp module) {
    SmallVector<func::FuncOp> bodies;
    for (auto op : module.getOps<func::FuncOp>()) {
      if (op.isExternal())
        continue;
      if (op.isPublic() &&
          (countTokens(op.getArgumentTypes()) + countTokens(op.getResultTypes())).any())
        return emitError(op.getLoc(), "a public function cannot take or return a token");
      functions[op.getSymNameAttr()] = bodies.size();
      bodies.push_back(op);
    }
    program.functions.resize(bodies.size());
    for (auto [op, model] : llvm::zip(bodies, program.functions)) {
      function = &model;
      model.isPublic = op.isPublic();
      model.blocks = read(op.getBody());
      places.clear();
    }
    if (!ok)
      return failure();
    return std::move(program);
  }

private:
  /// A block that is being read. Its last item is the one being read.
  struct Level {
    std::uint32_t block = none;
    std::vector<Program::Item> items;
    std::vector<Program::Use> uses;
    std::vector<Program::Value> values;
    Slots captured; ///< Tokens from outside that the last item's regions finish.
  };

  struct Place {
    std::uint32_t block;
    std::uint32_t value;
  };

  Run read(Region& region) {
    SmallVector<Block*> blocks = irf::blocksInOrder(region);
    Run run{static_cast<std::uint32_t>(program.blocks.size()),
            static_cast<std::uint32_t>(blocks.size())};
    program.blocks.resize(run.first + run.count);
    depths.resize(program.blocks.size(), depth);
    if (levels.size() == depth)
      levels.emplace_back();
    ++depth;
    for (auto [number, block] : llvm::enumerate(blocks))
      read(*block, run.first + number);
    --depth;
    if (blocks.empty())
      return run;

    // Until `capture` adds the tokens from outside, these count from the region's arguments.
    program.blocks[run.first].entry = countTokens(region.getArgumentTypes());
    DenseMap<Block*, Slots> entries;
    for (auto [number, block] : llvm::enumerate(blocks)) {
      Program::Block& model = program.blocks[run.first + number];
      if (number > 0)
        model.entry = entries.lookup(block);
      for (Block* successor : block->getSuccessors())
        entries.try_emplace(successor, model.entry + model.change);
    }
    return run;
  }

  void read(Block& block, std::uint32_t number) {
    Level& level = levels[depth - 1];
    level.block = number;
    for (Value argument : block.getArguments())
      define(argument, none);
    Slots change;
    for (Operation& op : block) {
      if (isScalarConstant(&op) || isPartOfItsUser(&op))
        continue;
      level.items.push_back({&op});
      classify(&op, level, change);
      for (Value result : op.getResults())
        define(result, level.items.size() - 1);
    }
    Program::Block& model = program.blocks[number];
    model.items = append(program.items, level.items);
    model.uses = append(program.uses, level.uses);
    model.values = append(program.values, level.values);
    model.change = change;
  }

  void define(Value value, NodeId producer) {
    Level& level = levels[depth - 1];
    bool isToken = isa<irf::TokenType>(value.getType());
    if (isToken) {
      ok = ok && (isFinishedInPair(value) || succeeded(irf::verifyFinishedOnce(value)));
      function->resources[resourceOf(value.getType())] = 1;
    }
    if (value.use_empty())
      return;
    places.try_emplace(value, Place{level.block, static_cast<std::uint32_t>(level.values.size())});
    level.values.push_back({costs.bytesOf(value.getType()), producer, isToken});
  }

  /// Gives the use to the item that holds it in the value's own block, however deep it is.
  void use(Value value, bool updates) {
    Operation* definition = value.getDefiningOp();
    if (definition && isPartOfItsUser(definition)) {
      Program::Item& item = levels[depth - 1].items.back();
      item.scratch += costs.bytesOf(value.getType());
      item.effect = std::max(item.effect, Effect::Guarded);
      program.empties.emplace_back(definition, item.op);
      for (Value size : definition->getOperands())
        use(size, false);
      return;
    }
    auto found = places.find(value);
    if (found == places.end())
      return;
    Place place = found->second;
    // Most values have one use, so this keeps the table small enough for the cache.
    if (value.hasOneUse())
      places.erase(found);
    unsigned home = depths[place.block];
    Level& level = levels[home];
    if (level.block == place.block) {
      level.uses.push_back({place.value, updates});
      ++level.items.back().useCount;
    } else {
      program.values[program.blocks[place.block].values.first + place.value].escapes = true;
    }
    if (home + 1 < depth && isa<irf::TokenType>(value.getType()))
      for (unsigned outer = depth - 1; outer-- > home;) {
        if (!captures.insert({levels[outer].items.back().op, value}).second)
          break;
        ++levels[outer].captured[resourceOf(value.getType())];
      }
  }

  void classify(Operation* op, Level& level, Slots& change) {
    Program::Item& item = level.items.back();
    unsigned firstUpdated = op->getNumOperands();
    if (auto dispatch = dyn_cast<irf::DispatchOp>(op)) {
      item.time = costs.costOf(dispatch);
      item.effect = dispatch.getAsserts() ? Effect::Guard : Effect::Guarded;
      firstUpdated -= op->getNumResults();
    } else if (isa<irf::StartOp>(op)) {
      item.role = Role::Start;
      item.effect = Effect::None;
      item.resource = resourceOf(op->getResult(0).getType());
      ++change[item.resource];
    } else if (isa<irf::DoneOp>(op)) {
      item.role = Role::Done;
      item.effect = Effect::None;
      item.resource = resourceOf(op->getOperand(0).getType());
      item.time = costs.latencyOf(op->getOperand(0));
      --change[item.resource];
    } else if (isa<tensor::InsertOp>(op)) {
      firstUpdated = 1;
    } else if (isa<func::CallOp, scf::ExecuteRegionOp, scf::ForOp, scf::IfOp, scf::IndexSwitchOp,
                   scf::WhileOp>(op)) {
      Program::Nest nest = readNest(op, level);
      change = change + nest.out - nest.in;
      item.nest = program.nests.size();
      program.nests.push_back(std::move(nest));
    } else {
      item.effect = readOther(op);
    }
    for (OpOperand& operand : op->getOpOperands())
      use(operand.get(), operand.getOperandNumber() >= firstUpdated);
  }

  /// Regions that are not host code count only for their uses and their effects.
  Effect readOther(Operation* op) {
    Effect effect = Effect::Guarded;
    auto visit = [&](Operation* inner) {
      if (isa<cf::AssertOp, irf::CheckEqualOp, irf::CheckSliceOp>(inner) ||
          (inner != op && isa<func::CallOp>(inner)))
        effect = Effect::Guard;
      if (inner != op)
        for (Value operand : inner->getOperands())
          if (!op->isAncestor(operand.getParentBlock()->getParentOp()))
            use(operand, false);
    };
    op->getNumRegions() == 0 ? visit(op) : op->walk(visit);
    return effect == Effect::Guard || isMemoryEffectFree(op) ? effect : Effect::Ordered;
  }

  Program::Nest readNest(Operation* op, Level& level) {
    using Kind = Program::Nest::Kind;
    Program::Nest nest;
    level.captured = {};
    for (Region& region : op->getRegions())
      nest.regions.push_back(read(region));
    if (level.captured.any())
      for (Run region : nest.regions)
        capture(region, level.captured);
    nest.in = countTokens(op->getOperandTypes()) + level.captured;
    nest.out = countTokens(op->getResultTypes());
    if (auto call = dyn_cast<func::CallOp>(op)) {
      nest.kind = Kind::Call;
      nest.callee = functions.lookup_or(call.getCalleeAttr().getAttr(), none);
      if (nest.callee != none) {
        function->callees.push_back(nest.callee);
        program.functions[nest.callee].isCalled = true;
      }
    } else if (isa<scf::ForOp, scf::WhileOp>(op)) {
      nest.kind = Kind::Loop;
      nest.trips = isa<scf::ForOp>(op) ? tripsOf(cast<scf::ForOp>(op)) : tuning::nominalTrips;
    }
    return nest;
  }

  void capture(Run region, const Slots& tokens) {
    for (Program::Block& block : MutableArrayRef(program.blocks).slice(region.first, region.count))
      block.entry = block.entry + tokens;
  }

  bool isFinishedInPair(Value token) {
    Operation* user = token.hasOneUse() ? *token.user_begin() : nullptr;
    return isa_and_present<irf::DoneOp>(user) && user->getBlock() != token.getParentBlock() &&
           user->getParentRegion() == token.getParentRegion() &&
           pairedBlocks.arePaired(token.getParentBlock(), user->getBlock());
  }

  CostModel& costs;
  PairedBlocks pairedBlocks;
  Program program;
  Program::Function* function = nullptr;
  DenseMap<StringAttr, std::uint32_t> functions;
  DenseMap<Value, Place> places;
  DenseSet<std::pair<Operation*, Value>> captures;
  std::deque<Level> levels;     ///< Kept for their capacity, beyond `depth` too.
  std::vector<unsigned> depths; ///< The level of each block.
  unsigned depth = 0;
  bool ok = true;
};

} // namespace

FailureOr<Program> readProgram(ModuleOp module, CostModel& costs) {
  return Reader(costs).run(module);
}

void applyOrders(const Program& program, const Order& orders) {
  for (const Program::Block& block : program.blocks) {
    std::span<const NodeId> order = block.items.of(orders);
    std::span<const Program::Item> items = block.items.of(program.items);
    if (!std::ranges::is_sorted(order))
      for (NodeId node : order.first(order.size() - 1))
        items[node].op->moveBefore(items.back().op);
  }
  for (auto [empty, user] : program.empties)
    if (empty->getNextNode() != user)
      empty->moveBefore(user);
}

} // namespace irfarm::compiler::schedule
