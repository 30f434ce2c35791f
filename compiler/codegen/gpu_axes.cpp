#include "compiler/codegen/gpu_axes.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// Whether `map` has `outer` right before `inner`, or has neither.
bool keepsTogether(AffineMap map, unsigned outer, unsigned inner) {
  if (!map.isFunctionOfDim(outer) && !map.isFunctionOfDim(inner))
    return true;
  if (!map.isProjectedPermutation())
    return false;
  auto first = map.getResultPosition(getAffineDimExpr(outer, map.getContext()));
  return first && map.getResultPosition(getAffineDimExpr(inner, map.getContext())) == *first + 1;
}

/// For each loop, the loop that continues it in memory, if there is one.
SmallVector<std::optional<unsigned>> findSuccessors(GpuBuilder& b) {
  SmallVector<std::optional<unsigned>> successors(b.extents.size());
  auto generic = dyn_cast<linalg::GenericOp>(b.kernel.getRoot());
  if (!generic)
    return successors;
  llvm::SmallBitVector observed(successors.size());
  generic.walk([&](linalg::IndexOp index) { observed.set(index.getDim()); });
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  for (AffineMap map : maps) {
    if (!map.isProjectedPermutation())
      continue;
    for (unsigned dim = 1; dim < map.getNumResults(); ++dim) {
      unsigned outer = map.getDimPosition(dim - 1);
      unsigned inner = map.getDimPosition(dim);
      if (!successors[outer] && !observed[outer] && !observed[inner] &&
          llvm::all_of(maps, [&](AffineMap other) { return keepsTogether(other, outer, inner); }))
        successors[outer] = inner;
    }
  }
  return successors;
}

} // namespace

Axes::Axes(GpuBuilder& b) {
  SmallVector<std::optional<unsigned>> successors = findSuccessors(b);
  std::optional<Axis> serialUnit;
  for (unsigned first = 0; first < successors.size(); ++first) {
    if (llvm::is_contained(successors, first))
      continue;
    Axis axis;
    axis.extent = b.index(1);
    for (std::optional<unsigned> loop = first; loop; loop = successors[*loop]) {
      axis.loops.push_back(*loop);
      axis.extent = b.mul(axis.extent, b.extents[*loop].value);
      std::int64_t product = 0;
      if (ShapedType::isDynamic(b.space.extents[*loop]) ||
          llvm::MulOverflow(axis.staticFactor, b.space.extents[*loop], product) != 0)
        axis.isStatic = false;
      else
        axis.staticFactor = product;
    }
    if (!axis.isUnit())
      (isParallel(b.space, first) ? parallel : serial).push_back(std::move(axis));
    else if (!isParallel(b.space, first))
      serialUnit = std::move(axis);
  }
  if (serial.empty() && serialUnit)
    serial.push_back(*serialUnit);
}

bool Axes::isContiguous(AffineMap map, const Axis& axis) const {
  if (!map.isProjectedPermutation())
    return false;
  for (unsigned dim : llvm::reverse(llvm::seq(map.getNumResults())))
    for (const Axis& other : llvm::concat<const Axis>(parallel, serial))
      if (other.counter() == map.getDimPosition(dim))
        return other.counter() == axis.counter();
  return false;
}

int Axes::locality(ArrayRef<AffineMap> maps, const Axis& axis) const {
  int score = 0;
  for (AffineMap map : maps)
    if (map.isFunctionOfDim(axis.counter()))
      score += isContiguous(map, axis) ? 1 : -1;
  return score;
}

void Axes::putBestLast(SmallVector<Axis>& axes, ArrayRef<AffineMap> maps) const {
  for (Axis& axis : axes)
    if (locality(maps, axis) > locality(maps, axes.back()))
      std::swap(axis, axes.back());
}

Value volumeOf(GpuBuilder& b, ArrayRef<Axis> axes) {
  Value volume = b.index(1);
  for (const Axis& axis : axes)
    volume = b.mul(volume, axis.extent);
  return volume;
}

void locate(GpuBuilder& b, ArrayRef<Axis> axes, Value point, Values& indices) {
  if (axes.empty())
    return;
  for (const Axis& axis : llvm::reverse(axes.drop_front())) {
    // A thread that has no work may get here with an empty axis.
    Value extent = b.max(axis.extent, b.index(1));
    indices[axis.counter()] = b.rem(point, extent);
    point = b.div(point, extent);
  }
  indices[axes.front().counter()] = point;
}

} // namespace irfarm::compiler
