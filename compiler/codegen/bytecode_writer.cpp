#include "compiler/codegen/bytecode_writer.h"

#include "compiler/codegen/module_tables.h"
#include "compiler/dialect/async.h"
#include "compiler/dialect/slots.h"
#include "compiler/dispatch/host_ops.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;
using module::Opcode;
using module::ScalarOp;
using Word = std::uint32_t;
using Words = SmallVector<Word>;

/// A place in the code, which may be jumped to before it is bound.
struct Label {
  std::size_t number;
};

/// Where a region's terminator sends its operands.
struct Exit {
  ValueRange receivers;
  Label label;
};

class FunctionWriter {
public:
  FunctionWriter(ModuleTables& tables, module::FunctionT& function)
      : tables(tables), function(function) {}

  LogicalResult run(func::FuncOp op) {
    function.name = op.getSymName();
    function.exported = !op.isPrivate();
    for (Value argument : op.getArguments()) {
      function.arguments.push_back(describeType(argument.getType()));
      registerOf(argument);
    }
    for (Type type : op.getResultTypes())
      function.results.push_back(describeType(type));
    write(op.getBody(), {});
    for (auto [position, label] : jumps)
      function.code[position] = labels[label.number];
    return success(ok);
  }

private:
  Word newScalar() { return function.scalar_registers++; }

  Word newRegister(Value like) {
    return irf::ownsBuffer(like) ? function.tensor_registers++ : newScalar();
  }

  Word registerOf(Value value) {
    auto [entry, isNew] = registers.try_emplace(value);
    if (isNew)
      entry->second = newRegister(value);
    return entry->second;
  }

  /// For results that continue the life of values that have just died.
  void reuseRegisters(ValueRange results, ValueRange dead) {
    for (auto [result, value] : llvm::zip(results, dead)) {
      Word number = registerOf(value);
      registers[result] = number;
    }
  }

  Words select(ValueRange values, bool tensors) {
    Words numbers;
    for (Value value : values)
      if (irf::ownsBuffer(value) == tensors)
        numbers.push_back(registerOf(value));
    return numbers;
  }
  Words scalars(ValueRange values) { return select(values, false); }
  Words tensors(ValueRange values) { return select(values, true); }

  Label newLabel() {
    labels.push_back(0);
    return {labels.size() - 1};
  }

  Label labelOf(Block* block) {
    auto [entry, isNew] = blockLabels.try_emplace(block);
    if (isNew)
      entry->second = newLabel();
    return entry->second;
  }

  void bind(Label label) { labels[label.number] = function.code.size(); }

  void put(Word word) { function.code.push_back(word); }
  void put(Value value) { put(registerOf(value)); }
  void put(Type type) { put(static_cast<Word>(elementOf(type))); }
  void put(ScalarOp operation) { put(static_cast<Word>(operation)); }
  void put(Label label) {
    jumps.emplace_back(function.code.size(), label);
    put(Word{0});
  }
  void put(const Words& list) {
    put(static_cast<Word>(list.size()));
    llvm::append_range(function.code, list);
  }

  template <typename... Operands>
  void emit(Opcode opcode, const Operands&... operands) {
    put(static_cast<Word>(opcode));
    (put(operands), ...);
  }

  // Argument evaluation has no fixed order, and registers must be numbered alike by every build.
  void allocateRegisters(Operation* op) {
    if (!isa<irf::DispatchOp, irf::ReshapeOp, tensor::InsertOp, scf::ForOp>(op))
      for (Value result : op->getResults())
        registerOf(result);
    for (Value operand : op->getOperands())
      registerOf(operand);
  }

  Word setScalar(Word target, std::uint64_t bits) {
    emit(Opcode::Scalar, target, static_cast<Word>(bits), static_cast<Word>(bits >> 32));
    return target;
  }

  Word compare(ScalarOp operation, Value left, Word right) {
    Word result = newScalar();
    emit(Opcode::Binary, result, operation, left.getType(), left, right);
    return result;
  }

  Word messageFor(Operation* op) {
    return tables.message(op->getLoc(), op->getName().getStringRef());
  }

  /// All sources are read before any receiver is written.
  void pass(ValueRange sources, ValueRange receivers) {
    auto move = [&](Value like, Word to, Word from) {
      emit(irf::ownsBuffer(like) ? Opcode::Move : Opcode::MoveScalar, to, from);
    };
    SmallVector<std::pair<Value, Word>> moves;
    for (auto [source, receiver] : llvm::zip(sources, receivers))
      if (Word from = registerOf(source); from != registerOf(receiver))
        moves.emplace_back(receiver, from);
    if (moves.size() > 1)
      for (auto& [receiver, from] : moves) {
        Word spare = newRegister(receiver);
        move(receiver, spare, from);
        from = spare;
      }
    for (auto [receiver, from] : moves)
      move(receiver, registerOf(receiver), from);
  }

  void write(Region& region, const Exit& exit) {
    for (Block* block : irf::blocksInOrder(region)) {
      bind(labelOf(block));
      for (Operation& op : *block) {
        allocateRegisters(&op);
        if (isa<scf::YieldOp>(op)) {
          pass(op.getOperands(), exit.receivers);
          emit(Opcode::Jump, exit.label);
        } else if (auto condition = dyn_cast<scf::ConditionOp>(op)) {
          pass(condition.getArgs(), exit.receivers);
          emit(Opcode::JumpUnless, condition.getCondition(), exit.label);
        } else {
          write(&op);
        }
      }
    }
  }

  void write(Operation* op) {
    if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp,
            arith::CeilDivSIOp, arith::CeilDivUIOp>(op) &&
        !matchPattern(op->getOperand(1), m_NonZero()))
      emit(Opcode::Assert, op->getOperand(1),
           tables.message(op->getLoc(), "integer division by zero"));
    if (std::optional<ScalarOp> operation = hostBinaryOp(op))
      return emit(Opcode::Binary, op->getResult(0), *operation, op->getOperand(0).getType(),
                  op->getOperand(0), op->getOperand(1));
    if (isHostConversion(op))
      return emit(Opcode::Convert, op->getResult(0), op->getResult(0).getType(), op->getOperand(0),
                  op->getOperand(0).getType(), Word{isa<arith::ExtSIOp, arith::IndexCastOp>(op)});
    llvm::TypeSwitch<Operation*>(op)
        .Case<arith::ConstantOp, arith::SelectOp, cf::AssertOp, cf::BranchOp, cf::CondBranchOp,
              cf::SwitchOp, func::CallOp, func::ReturnOp, irf::CheckEqualOp, irf::CheckSliceOp,
              irf::DestroyOp, irf::DispatchOp, irf::DoneOp, irf::FieldOp, irf::LoadOp,
              irf::ReleaseOp, irf::ReshapeOp, irf::ShareOp, irf::SlotOp, irf::StartOp, irf::StoreOp,
              irf::WatchOp, scf::ExecuteRegionOp, scf::ForOp, scf::IfOp, scf::IndexSwitchOp,
              scf::WhileOp, tensor::DimOp, tensor::EmptyOp, tensor::ExtractOp, tensor::InsertOp>(
            [&](auto typed) { writeOp(typed); })
        .Default([&](Operation*) { refuse(op, ""); });
  }

  void refuse(Operation* op, StringRef reason) {
    emitError(op->getLoc()) << "cannot compile '" << op->getName() << "'" << reason;
    ok = false;
  }

  void writeOp(arith::ConstantOp op) {
    TypedAttr value = op.getValue();
    if (auto integer = dyn_cast<IntegerAttr>(value))
      setScalar(registerOf(op), integer.getValue().getZExtValue());
    else if (auto real = dyn_cast<FloatAttr>(value))
      setScalar(registerOf(op), real.getValue().bitcastToAPInt().getZExtValue());
    else if (std::optional<Word> number = tables.constant(value))
      emit(Opcode::Constant, op.getResult(), *number);
    else
      refuse(op, ": its elements are sparse or elided");
  }

  void writeOp(arith::SelectOp op) {
    emit(Opcode::Select, op.getResult(), op.getCondition(), op.getTrueValue(), op.getFalseValue());
  }

  void writeOp(cf::AssertOp op) {
    emit(Opcode::Assert, op.getArg(), tables.message(op.getLoc(), op.getMsg()));
  }

  void writeOp(cf::BranchOp op) {
    pass(op.getDestOperands(), op.getDest()->getArguments());
    emit(Opcode::Jump, labelOf(op.getDest()));
  }

  void writeOp(cf::CondBranchOp op) {
    emit(Opcode::JumpUnless, op.getCondition(), labelOf(op.getFalseDest()));
    emit(Opcode::Jump, labelOf(op.getTrueDest()));
  }

  void jumpIfEqual(Value selector, std::uint64_t bits, Block* target) {
    Word differs = compare(ScalarOp::Ne, selector, setScalar(newScalar(), bits));
    emit(Opcode::JumpUnless, differs, labelOf(target));
  }

  void writeOp(cf::SwitchOp op) {
    if (std::optional<DenseIntElementsAttr> cases = op.getCaseValues())
      for (auto [value, target] : llvm::zip(*cases, op.getCaseDestinations()))
        jumpIfEqual(op.getFlag(), value.getZExtValue(), target);
    emit(Opcode::Jump, labelOf(op.getDefaultDestination()));
  }

  void writeOp(func::CallOp op) {
    emit(Opcode::Call, tables.symbol(op.getCalleeAttr()), scalars(op.getResults()),
         tensors(op.getResults()), scalars(op.getOperands()), tensors(op.getOperands()));
  }

  void writeOp(func::ReturnOp op) {
    emit(Opcode::Return, scalars(op.getOperands()), tensors(op.getOperands()));
  }

  void writeOp(irf::CheckEqualOp op) {
    emit(Opcode::CheckEqual, op.getActual(), op.getExpected(),
         tables.message(op.getLoc(), op.getSubject()));
  }

  void writeOp(irf::CheckSliceOp op) {
    emit(Opcode::CheckSlice, op.getOffset(), op.getSize(), op.getStride(), op.getExtent(),
         tables.message(op.getLoc(), op.getSubject()));
  }

  void writeOp(irf::DispatchOp op) {
    reuseRegisters(op.getResults(), op.getOutputs());
    emit(Opcode::Dispatch, tables.symbol(op.getKernelAttr()), scalars(op.getInputs()),
         tensors(op.getInputs()), tensors(op.getOutputs()), tables.message(op.getLoc(), "kernel"));
  }

  void writeOp(irf::ReleaseOp op) { emit(Opcode::Free, op.getSource()); }
  void writeOp(irf::ShareOp op) { emit(Opcode::Share, op.getResult(), op.getSource()); }

  void writeOp(irf::ReshapeOp op) {
    reuseRegisters(op.getResult(), op.getSource());
    emit(Opcode::Reshape, op.getSource(), scalars(op.getSizes()),
         tables.message(op.getLoc(), "reshape"));
  }

  void writeOp(irf::WatchOp op) {
    emit(Opcode::Watch, tables.watch(op.getLabel()), op.getSource());
  }

  void writeOp(irf::StartOp op) {
    irf::TokenType token = op.getToken().getType();
    emit(Opcode::Start, op.getToken(), op.getSource(), tables.transfer(op),
         tables.message(op.getLoc(), stringifyEnum(token.getTransfer())));
  }

  void writeOp(irf::DoneOp op) { emit(Opcode::Done, op.getResult(), op.getToken()); }

  void writeOp(irf::SlotOp op) {
    Word count = tables.layout(op.getType()).leaves;
    if (count > module::maxCells - function.cells)
      return refuse(op, ": its function's slots hold too many values");
    emit(Opcode::Slot, op.getResult(), function.cells);
    emit(Opcode::ClearCells, op.getResult(), count);
    function.cells += count;
  }

  void writeOp(irf::DestroyOp op) {
    emit(Opcode::ClearCells, op.getSlot(), tables.layout(op.getSlot().getType()).leaves);
  }

  void writeOp(irf::FieldOp op) {
    Word offset = tables.layout(op.getSlot().getType()).firstLeaf[op.getPosition()];
    Word amount = setScalar(newScalar(), offset);
    emit(Opcode::Binary, op.getResult(), ScalarOp::Add, op.getType(), op.getSlot(), amount);
  }

  void writeOp(irf::LoadOp op) {
    emit(irf::isTensor(op) ? Opcode::LoadTensor : Opcode::LoadScalar, op.getResult(), op.getSlot(),
         messageFor(op));
  }

  void writeOp(irf::StoreOp op) {
    emit(irf::isTensor(op.getValue()) ? Opcode::StoreTensor : Opcode::StoreScalar, op.getSlot(),
         op.getValue());
  }

  /// Each of the regions leaves to the end of `op`, with its results.
  void writeArms(Operation* op) {
    Exit exit{op->getResults(), newLabel()};
    for (Region& region : op->getRegions())
      write(region, exit);
    bind(exit.label);
  }

  void writeOp(scf::ExecuteRegionOp op) { writeArms(op); }

  void writeOp(scf::IfOp op) {
    Label otherwise = op.elseBlock() ? labelOf(op.elseBlock()) : newLabel();
    emit(Opcode::JumpUnless, op.getCondition(), otherwise);
    writeArms(op);
    if (!op.elseBlock())
      bind(otherwise);
  }

  /// The default region comes first.
  void writeOp(scf::IndexSwitchOp op) {
    for (auto [value, region] : llvm::zip(op.getCases(), op.getCaseRegions()))
      jumpIfEqual(op.getArg(), value, &region.front());
    writeArms(op);
  }

  void writeOp(scf::ForOp op) {
    ScalarOp less = op.getUnsignedCmp() ? ScalarOp::LtU : ScalarOp::LtS;
    ScalarOp greater = op.getUnsignedCmp() ? ScalarOp::GtU : ScalarOp::GtS;
    if (getConstantIntValue(op.getStep()) <= 0) {
      Word isPositive = compare(greater, op.getStep(), setScalar(newScalar(), 0));
      emit(Opcode::Assert, isPositive, tables.message(op.getLoc(), irf::badStepMessage));
    }
    Value counter = op.getInductionVar();
    pass(op.getInitArgs(), op.getRegionIterArgs());
    pass(op.getLowerBound(), counter);
    Label test = newLabel();
    Label next = newLabel();
    Label done = newLabel();
    bind(test);
    emit(Opcode::JumpUnless, compare(less, counter, registerOf(op.getUpperBound())), done);
    write(op.getRegion(), {op.getRegionIterArgs(), next});
    bind(next);
    // A larger step could wrap the counter past its bound.
    if (!matchPattern(op.getStep(), m_One())) {
      Word left = newScalar();
      emit(Opcode::Binary, left, ScalarOp::Sub, counter.getType(), op.getUpperBound(), counter);
      emit(Opcode::JumpUnless, compare(ScalarOp::LtU, op.getStep(), left), done);
    }
    emit(Opcode::Binary, counter, ScalarOp::Add, counter.getType(), counter, op.getStep());
    emit(Opcode::Jump, test);
    bind(done);
    reuseRegisters(op.getResults(), op.getRegionIterArgs());
  }

  void writeOp(scf::WhileOp op) {
    Label done = newLabel();
    pass(op.getInits(), op.getBeforeArguments());
    reuseRegisters(op.getAfterArguments(), op.getResults());
    write(op.getBefore(), {op.getResults(), done});
    write(op.getAfter(), {op.getBeforeArguments(), labelOf(op.getBeforeBody())});
    bind(done);
  }

  void writeOp(tensor::DimOp op) {
    emit(Opcode::Extent, op.getResult(), op.getSource(), op.getIndex(), messageFor(op));
  }

  void writeOp(tensor::EmptyOp op) {
    Words extents;
    for (OpFoldResult size : op.getMixedSizes())
      extents.push_back(isa<Value>(size) ? registerOf(cast<Value>(size))
                                         : setScalar(newScalar(), *getConstantIntValue(size)));
    emit(Opcode::Allocate, op.getResult(), op.getType(), extents,
         tables.message(op.getLoc(), "allocation"));
  }

  void writeOp(tensor::ExtractOp op) {
    emit(Opcode::ReadScalar, op.getResult(), op.getTensor(), scalars(op.getIndices()),
         messageFor(op));
  }

  void writeOp(tensor::InsertOp op) {
    reuseRegisters(op.getResult(), op.getDest());
    emit(Opcode::WriteScalar, op.getDest(), op.getScalar(), scalars(op.getIndices()),
         messageFor(op));
  }

  ModuleTables& tables;
  module::FunctionT& function;
  DenseMap<Value, Word> registers;
  DenseMap<Block*, Label> blockLabels;
  std::vector<Word> labels; ///< Word offsets.
  std::vector<std::pair<std::size_t, Label>> jumps;
  bool ok = true;
};

} // namespace

LogicalResult writeBytecode(ModuleOp source, module::ModuleT& module) {
  ModuleTables tables(source, module);
  for (auto op : source.getOps<func::FuncOp>()) {
    module.functions.push_back(std::make_unique<module::FunctionT>());
    if (failed(FunctionWriter(tables, *module.functions.back()).run(op)))
      return failure();
  }
  return success();
}

} // namespace irfarm::compiler
