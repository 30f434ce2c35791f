#include "compiler/verify/inner_refs.h"

#include "compiler/verify/parallel.h"

#include <llvm/Support/InterleavedRange.h>
#include <mlir/IR/Dominance.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

FlatSymbolRefAttr named(StringAttr name) { return FlatSymbolRefAttr::get(name); }

/// Checks one op's references.
class UserCheck {
public:
  UserCheck(Operation* op, const LabelTables& tables) : op(op), tables(tables) {}

  LogicalResult check(irf::PathOp path) {
    const ModuleTable* outer = nullptr;
    irf::InstanceOp instance;
    for (auto [at, element] : llvm::enumerate(path.getElements().getAsRange<SymbolRefAttr>())) {
      if (instance && !outer->mayInstantiate(instance, element.getRootReference()))
        return complainOfModule(element, instance);
      if (failed(resolve(element)))
        return failure();
      if (at + 1 == path.getElements().size())
        break;
      if (target->kind != Target::Instance)
        return complainWithNote(element, "which is before the path's end and is not an instance");
      outer = module;
      instance = cast<irf::InstanceOp>(target->op);
    }
    return success();
  }

  LogicalResult check(irf::BindOp bind) {
    if (failed(resolve(bind.getTarget())))
      return failure();
    if (target->kind == Target::Argument || target->kind == Target::Result || target->field != 0)
      return complainWithNote(bind.getTarget(), "which is a port or a field, and not an op");
    if (target->kind != Target::Instance)
      return complainWithNote(bind.getTarget(), "which is not an instance");
    if (!cast<irf::InstanceOp>(target->op).getBound())
      return complainWithNote(bind.getTarget(), "an instance that is not marked 'bound'");
    return success();
  }

  LogicalResult check(irf::VerbatimOp verbatim) {
    return success(llvm::all_of(verbatim.getReferences().getAsRange<SymbolRefAttr>(),
                                [&](SymbolRefAttr each) { return succeeded(resolve(each)); }));
  }

  LogicalResult check(irf::InstanceOp instance) {
    FunctionType checked;
    for (FlatSymbolRefAttr reference : instance.getModuleRefs()) {
      if (failed(resolve(reference)))
        return failure();
      FunctionType type = irf::ModuleOp(module->op).getFunctionType();
      if (std::exchange(checked, type) != type &&
          (failed(checkPorts(reference, "argument", type.getInputs(), instance.getInputs())) ||
           failed(checkPorts(reference, "result", type.getResults(), instance.getOutputs()))))
        return failure();
    }
    return success();
  }

  LogicalResult check(irf::ProbeOp probe, irf::ModuleOp parent, const DominanceInfo& dominance) {
    SymbolRefAttr reference = probe.getTarget();
    if (reference.getRootReference() != parent.getSymNameAttr())
      return complain(reference) << "which is outside its own module "
                                 << named(parent.getSymNameAttr());
    if (failed(resolve(reference)))
      return failure();
    if (!target->value())
      return complainWithNote(reference, target->kind == Target::Instance
                                             ? "an instance, which cannot be probed"
                                             : "a result port, which cannot be probed");
    if (!dominance.properlyDominates(target->value(), probe))
      return complainWithNote(reference, "which does not dominate the probe");
    if (target->type != probe.getType())
      return complain(reference) << "which has type " << target->type << ", not "
                                 << probe.getType();
    return success();
  }

private:
  /// Sets `module`, and `target` unless the reference is a bare module.
  LogicalResult resolve(SymbolRefAttr reference) {
    module = tables.find(reference.getRootReference());
    if (!module)
      return complain(reference) << "but there is no irf.module "
                                 << named(reference.getRootReference());
    StringAttr label = irf::labelOf(reference);
    target = label ? module->find(label) : nullptr;
    if (label && !target)
      return complain(reference) << "but " << named(reference.getRootReference())
                                 << " has no label " << named(label);
    return success();
  }

  /// An instance of a missing module is the real fault, and its own check reports it.
  LogicalResult complainOfModule(SymbolRefAttr element, irf::InstanceOp instance) {
    if (llvm::any_of(instance.getModuleRefs(),
                     [&](FlatSymbolRefAttr each) { return !tables.find(each.getAttr()); }))
      return success();
    return complain(element) << "which is in the wrong module: expected "
                             << llvm::interleaved(instance.getModules(), " or ").str() << ", found "
                             << named(element.getRootReference());
  }

  LogicalResult checkPorts(SymbolRefAttr reference, StringRef side, TypeRange expected,
                           ValueRange values) {
    if (expected.size() != values.size())
      return complain(reference) << "whose " << side << " count is " << expected.size() << ", not "
                                 << values.size();
    for (auto [port, type, value] : llvm::enumerate(expected, values))
      if (type != value.getType())
        return complain(reference) << "whose " << side << " " << port << " has type " << type
                                   << ", not " << value.getType();
    return success();
  }

  InFlightDiagnostic complain(SymbolRefAttr reference) {
    return emitError(op->getLoc()) << "'" << op->getName() << "' names " << reference << ", ";
  }

  LogicalResult complainWithNote(SymbolRefAttr reference, StringRef problem) {
    InFlightDiagnostic error = complain(reference) << problem;
    error.attachNote(target->op->getLoc()) << "the label is here";
    return error;
  }

  Operation* op;
  const LabelTables& tables;
  const ModuleTable* module = nullptr;
  const Target* target = nullptr;
};

LogicalResult checkUser(Operation* op, const LabelTables& tables) {
  return TypeSwitch<Operation*, LogicalResult>(op)
      .Case<irf::PathOp, irf::InstanceOp, irf::BindOp, irf::VerbatimOp>(
          [&](auto user) { return UserCheck(op, tables).check(user); })
      .Default(success());
}

LogicalResult checkModule(const ModuleTable& table, const LabelTables& tables) {
  DominanceInfo dominance;
  for (Operation* op : table.users) {
    auto probe = dyn_cast<irf::ProbeOp>(op);
    if (failed(probe ? UserCheck(op, tables).check(probe, table.op, dominance)
                     : checkUser(op, tables)))
      return failure();
  }
  return success();
}

} // namespace

LogicalResult checkReferences(Operation* op, const LabelTables& tables) {
  if (auto module = dyn_cast<irf::ModuleOp>(op))
    return checkModule(*tables.find(module.getSymNameAttr()), tables);
  return checkUser(op, tables);
}

LogicalResult checkNamespace(ModuleOp top, const LabelTables& tables) {
  for (Operation& op : *top.getBody())
    if (op.getNumRegions() == 0 && failed(checkUser(&op, tables)))
      return failure();
  return checkEachInParallel(top.getContext(), tables.modules(),
                             [&](const ModuleTable& table) { return checkModule(table, tables); });
}

FailureOr<std::vector<const ModuleTable*>> orderModules(const LabelTables& tables) {
  struct Visit {
    const ModuleTable* table;
    std::size_t user = 0;
    std::size_t choice = 0;
  };
  enum State : std::uint8_t { New, Open, Closed };
  std::vector<State> states(tables.modules().size(), New);
  std::vector<const ModuleTable*> order;
  SmallVector<Visit> stack;
  auto enter = [&](const ModuleTable& table) {
    if (State& state = states[tables.indexOf(table)]; state == New) {
      state = Open;
      stack.push_back({&table});
    }
  };
  for (const ModuleTable& root : tables.modules())
    for (enter(root); !stack.empty();) {
      auto& [table, user, choice] = stack.back();
      if (user == table->users.size()) {
        states[tables.indexOf(*table)] = Closed;
        order.push_back(table);
        stack.pop_back();
        continue;
      }
      auto instance = dyn_cast<irf::InstanceOp>(table->users[user]);
      if (!instance || choice == instance.getModules().size()) {
        ++user;
        choice = 0;
        continue;
      }
      auto reference = cast<FlatSymbolRefAttr>(instance.getModules()[choice++]);
      const ModuleTable* inner = tables.find(reference.getAttr());
      if (states[tables.indexOf(*inner)] == Open) {
        auto* start = llvm::find_if(stack, [&](Visit& visit) { return visit.table == inner; });
        return emitError(instance.getLoc())
               << "'irf.instance' puts " << reference << " inside itself, in a cycle of length "
               << stack.end() - start;
      }
      enter(*inner);
    }
  std::ranges::reverse(order);
  return order;
}

} // namespace irfarm::compiler
