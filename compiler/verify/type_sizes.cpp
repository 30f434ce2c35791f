// Type aliases can nest without bound, or double at each level. This runs before anything that
// would recurse into such a type or print it.

#include "compiler/verify/verify.h"

#include <mlir/Interfaces/FunctionInterfaces.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

struct Size {
  std::uint32_t fields = 0;
  unsigned depth = 0;
};

/// Counts as irf::Layouts does, but inside every kind of type that holds others.
class TypeSizes {
public:
  bool fits(Type type) {
    if (std::exchange(latest, type) == type)
      return true;
    auto slot = dyn_cast<irf::SlotType>(type);
    return measure(slot ? slot.getContent() : type, 0).has_value();
  }

private:
  std::optional<Size> measure(Type type, unsigned enclosing) {
    auto shaped = dyn_cast<RankedTensorType>(type);
    if ((shaped ? shaped.getElementType() : type).isIntOrIndexOrFloat())
      return Size();
    if (auto found = known.find(type); found != known.end())
      return found->second;
    if (enclosing == irf::maxNesting)
      return std::nullopt;
    std::optional<Size> size = Size{.depth = 1};
    auto add = [&](Type inner) {
      std::optional<Size> part = size ? measure(inner, enclosing + 1) : std::nullopt;
      if (part && size->fields + part->fields < irf::maxFields && part->depth < irf::maxNesting)
        size = Size{size->fields + part->fields + 1, std::max(size->depth, part->depth + 1)};
      else
        size.reset();
    };
    type.walkImmediateSubElements([](Attribute) {}, add);
    if (size)
      known[type] = *size;
    return size;
  }

  Type latest;
  DenseMap<Type, Size> known;
};

} // namespace

LogicalResult checkTypeSizes(ModuleOp module) {
  TypeSizes sizes;
  auto fit = [&](auto types) {
    return llvm::all_of(types, [&](Type type) { return sizes.fits(type); });
  };
  auto check = [&](Operation* op) -> WalkResult {
    bool ok = fit(op->getResultTypes());
    for (Region& region : op->getRegions())
      for (Block& block : region)
        ok = ok && fit(block.getArgumentTypes());
    if (op->getNumRegions() > 0 && isa<FunctionOpInterface>(op))
      if (auto attribute = op->getAttrOfType<TypeAttr>("function_type")) {
        auto type = dyn_cast<FunctionType>(attribute.getValue());
        ok = ok && (type ? fit(type.getInputs()) && fit(type.getResults())
                         : sizes.fits(attribute.getValue()));
      }
    if (ok)
      return WalkResult::advance();
    return emitError(op->getLoc())
           << "cannot compile '" << op->getName() << "': a type is past the limits of "
           << irf::maxFields << " fields and " << irf::maxNesting << " levels";
  };
  return failure(module.walk<WalkOrder::PreOrder>(check).wasInterrupted());
}

} // namespace irfarm::compiler
