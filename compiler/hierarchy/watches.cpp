#include "compiler/hierarchy/fields.h"
#include "compiler/hierarchy/steps.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

class Watcher {
public:
  Watcher(MLIRContext* context, const LabelTables& tables, Budget& budget)
      : builder(context), tables(tables), budget(budget) {
    for (const ModuleTable& table : tables.modules()) {
      auto& found = outputs.emplace_back();
      for (Block& block : table.op->getRegion(0))
        if (isa<irf::OutputOp>(block.back()))
          found.push_back(&block.back());
    }
  }

  LogicalResult place(irf::PathOp next) {
    path = next;
    const ModuleTable& table = *tables.find(path.getLeaf().getRootReference());
    StringAttr label = irf::labelOf(path.getLeaf());
    const Target* target = label ? table.find(label) : nullptr;
    if (target && target->value()) {
      builder.setInsertionPointAfterValue(target->value());
      return watchField(target->value(), target->field);
    }
    if (target && target->kind == Target::Instance) {
      builder.setInsertionPointAfter(target->op);
      return watchResults(target->op->getResults());
    }
    for (Operation* output : outputs[tables.indexOf(table)]) {
      builder.setInsertionPoint(output);
      if (failed(target ? watchField(output->getOperand(target->port), target->field)
                        : watchResults(output->getOperands())))
        return failure();
    }
    return success();
  }

  std::int64_t count() const { return watches; }

private:
  LogicalResult watchField(Value value, std::uint32_t field) {
    return watchWhole(extractField(builder, path.getLoc(), value, field, ids), path.getWatchName());
  }

  /// Several results are named as a tuple's fields are.
  LogicalResult watchResults(ValueRange results) {
    for (auto [position, result] : llvm::enumerate(results))
      if (failed(watchWhole(result, results.size() == 1
                                        ? path.getWatchName()
                                        : join(path.getWatchName(), Twine(position)))))
        return failure();
    return success();
  }

  LogicalResult watchWhole(Value value, StringAttr name) {
    std::optional<std::uint32_t> fields = ids.largest(value.getType());
    if (!fields)
      return complain() << "a type past the limits of " << irf::maxFields << " fields and "
                        << irf::maxNesting << " levels";
    return failure(failed(budget.spend(*fields + 1, path.getLoc())) || failed(watch(value, name)));
  }

  LogicalResult watch(Value value, StringAttr name) {
    Type type = value.getType();
    if (irf::isAggregate(type)) {
      auto structure = dyn_cast<irf::StructType>(type);
      for (unsigned at = 0; at < irf::fieldTypes(type).size(); ++at)
        if (failed(watch(extractAt(builder, path.getLoc(), value, at),
                         structure ? join(name, structure.getNames()[at].getValue())
                                   : join(name, Twine(at)))))
          return failure();
      return success();
    }
    if (irf::isScalar(value))
      value = tensor::FromElementsOp::create(builder, path.getLoc(),
                                             RankedTensorType::get({}, type), value);
    else if (!isa<RankedTensorType>(type))
      return complain() << "a value of type " << type
                        << ", and only scalars, ranked tensors and their aggregates can be watched";
    irf::WatchOp::create(builder, path.getLoc(), name, value);
    ++watches;
    return success();
  }

  StringAttr join(StringAttr name, const Twine& field) {
    return builder.getStringAttr(name.getValue() + "." + field);
  }

  InFlightDiagnostic complain() {
    return emitError(path.getLoc()) << "path " << path.getWatchName() << " ends at ";
  }

  OpBuilder builder;
  const LabelTables& tables;
  Budget& budget;
  FieldIds ids;
  std::vector<SmallVector<Operation*, 1>> outputs; ///< Of each module.
  irf::PathOp path;
  std::int64_t watches = 0;
};

} // namespace

FailureOr<std::int64_t> placeWatches(ModuleOp top, const LabelTables& tables, Budget& budget) {
  Watcher watcher(top.getContext(), tables, budget);
  for (auto path : top.getOps<irf::PathOp>())
    if (failed(watcher.place(path)))
      return failure();
  return watcher.count();
}

} // namespace irfarm::compiler
