#include "compiler/verify/label_tables.h"

#include "compiler/verify/field_ids.h"
#include "compiler/verify/parallel.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

Location locationOf(const Target& target) {
  return target.kind == Target::Argument ? target.value().getLoc() : target.op->getLoc();
}

InFlightDiagnostic complain(StringAttr name, const Target& target) {
  InFlightDiagnostic error = emitError(locationOf(target));
  error << "label " << FlatSymbolRefAttr::get(name);
  if (target.kind == Target::Argument || target.kind == Target::Result)
    error << " of " << (target.kind == Target::Argument ? "argument " : "result ") << target.port;
  return error;
}

class TableBuilder {
public:
  TableBuilder(ModuleTable& table, FieldIds& fields) : table(table), fields(fields) {}

  LogicalResult run() {
    irf::ModuleOp module = table.op;
    for (auto [port, type] : llvm::enumerate(module.getArgumentTypes()))
      collect(module.getArgumentSym(port), {module, type, Target::Argument, unsigned(port)});
    for (auto [port, type] : llvm::enumerate(module.getResultTypes()))
      collect(module.getResultSym(port), {module, type, Target::Result, unsigned(port)});
    table.size = std::ssize(module.getArgumentTypes()) + std::ssize(module.getResultTypes());
    collect(module.getBody(), 0);

    // A map that grows by itself has at least 64 buckets, and most modules have a few labels.
    table.labels = DenseMap<StringAttr, Target>(found.size());
    return success(llvm::all_of(
        found, [&](auto& entry) { return succeeded(insert(entry.first, entry.second)); }));
  }

private:
  void collect(irf::SymAttr sym, Target target) {
    if (!sym)
      return;
    for (const irf::Label& label : sym.getLabels()) {
      target.field = label.field;
      found.emplace_back(label.name, target);
    }
  }

  void collect(Region& region, unsigned depth) {
    table.depth = std::max(table.depth, depth);
    for (Operation& op : region.getOps()) {
      ++table.size;
      if (auto wire = dyn_cast<irf::WireOp>(op)) {
        collect(wire.getSymAttr(), {wire, wire.getType(), Target::Wire});
      } else if (auto instance = dyn_cast<irf::InstanceOp>(op)) {
        collect(instance.getSymAttr(), {instance, nullptr, Target::Instance});
        table.users.push_back(instance);
        if (instance.getModules().size() > 1)
          for (FlatSymbolRefAttr module : instance.getModuleRefs())
            table.choices.insert({instance, module.getAttr()});
      } else if (isa<irf::ProbeOp, irf::VerbatimOp>(op)) {
        table.users.push_back(&op);
      }
      for (Region& nested : op.getRegions())
        collect(nested, depth + 1);
    }
  }

  LogicalResult insert(StringAttr name, Target target) {
    if (target.field != 0) {
      std::optional<std::uint32_t> largest = fields.largest(target.type);
      if (!largest)
        return complain(name, target) << " is on a type past the limits of " << irf::maxFields
                                      << " fields and " << irf::maxNesting << " levels";
      if (target.field > *largest)
        return complain(name, target) << " is on field " << target.field
                                      << ", and the type's largest field id is " << *largest;
      target.type = fields.descend(target.type, target.field);
    }
    auto [first, isNew] = table.labels.try_emplace(name, target);
    if (isNew)
      return success();
    InFlightDiagnostic error = complain(name, target);
    error << " is defined twice in " << FlatSymbolRefAttr::get(table.name);
    error.attachNote(locationOf(first->second)) << "the first definition is here";
    return error;
  }

  ModuleTable& table;
  FieldIds& fields;
  SmallVector<std::pair<StringAttr, Target>, 8> found;
};

} // namespace

Value Target::value() const {
  if (kind == Argument)
    return op->getRegion(0).getArgument(port);
  return kind == Wire ? op->getResult(0) : Value();
}

const Target* ModuleTable::find(StringAttr label) const {
  auto found = labels.find(label);
  return found == labels.end() ? nullptr : &found->second;
}

bool ModuleTable::mayInstantiate(irf::InstanceOp instance, StringAttr module) const {
  return (*instance.getModuleRefs().begin()).getAttr() == module ||
         choices.contains({instance, module});
}

LogicalResult LabelTables::build(ModuleOp top) {
  for (auto module : top.getOps<irf::ModuleOp>())
    tables.emplace_back().op = module;
  byName.reserve(tables.size());
  for (ModuleTable& table : tables) {
    table.name = table.op.getSymNameAttr();
    byName[table.name] = &table;
  }
  FieldIds fields;
  return checkEachInParallel(top.getContext(), MutableArrayRef(tables),
                             [&](ModuleTable& table) { return TableBuilder(table, fields).run(); });
}

const ModuleTable* LabelTables::find(StringAttr module) const { return byName.lookup(module); }

} // namespace irfarm::compiler
