#include "compiler/dispatch/packing.h"

namespace irfarm::compiler {

using namespace mlir;

template <typename Op>
void Packing::describe(Op op) {
  extents = tensor::getMixedSizes(builder, builder.getLoc(), plain);
  llvm::append_range(outer, op.getOuterDimsPerm());
  if (outer.empty())
    llvm::append_range(outer, llvm::seq<std::int64_t>(std::ssize(extents)));
  llvm::append_range(inner, op.getInnerDimsPos());
  tiles.assign(extents.size(), builder.getIndexAttr(1));
  for (auto [dim, tile] : llvm::zip(inner, op.getMixedTiles()))
    tiles[dim] = tile;
}

Packing::Packing(ShapeBuilder& builder, linalg::PackOp op)
    : builder(builder), plain(op.getSource()), packed(op.getDest()), padding(op.getPaddingValue()) {
  describe(op);
  checkShapes(/*mayPad=*/padding != nullptr);
}

Packing::Packing(ShapeBuilder& builder, linalg::UnPackOp op)
    : builder(builder), plain(op.getDest()), packed(op.getSource()) {
  describe(op);
  checkShapes(/*mayPad=*/true);
}

void Packing::checkShapes(bool mayPad) {
  SmallVector<Size> actual = tensor::getMixedSizes(builder, builder.getLoc(), packed);
  auto expect = [&](std::size_t place, Size size) {
    builder.checkEqual(actual[place], size, "packed dimension " + Twine(place));
  };
  for (auto [number, dim] : llvm::enumerate(inner)) {
    expect(outer.size() + number, tiles[dim]);
    if (!mayPad)
      builder.checkEqual(builder.compute<arith::RemUIOp>(extents[dim], tiles[dim]),
                         builder.getIndexAttr(0), "the partial tile in dimension " + Twine(dim));
  }
  for (auto [place, dim] : llvm::enumerate(outer))
    expect(place, builder.compute<arith::CeilDivUIOp>(extents[dim], tiles[dim]));
}

Value Packing::read(Value tensor, ArrayRef<Size> indices) {
  auto element = tensor::ExtractOp::create(builder, tensor, builder.values(indices));
  element->setDiscardableAttr(irf::inBoundsAttr, builder.getUnitAttr());
  return element;
}

Value Packing::packedElement() {
  SmallVector<Size> indices(extents.size());
  for (auto [loop, dim] : llvm::enumerate(outer)) {
    Value tile = linalg::IndexOp::create(builder, loop);
    indices[dim] = builder.compute<arith::MulIOp>(tile, tiles[dim]);
  }
  for (auto [number, dim] : llvm::enumerate(inner)) {
    Value offset = linalg::IndexOp::create(builder, outer.size() + number);
    indices[dim] = builder.compute<arith::AddIOp>(indices[dim], offset);
  }
  if (!padding)
    return read(plain, indices);

  Value inside = arith::ConstantIntOp::create(builder, 1, 1);
  for (std::int64_t dim : inner) {
    auto pair = builder.values({indices[dim], extents[dim]});
    Value fits = builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, pair[0], pair[1]);
    inside = builder.createOrFold<arith::AndIOp>(fits, inside);
  }
  auto choice = scf::IfOp::create(builder, padding.getType(), inside, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(builder, read(plain, indices));
  builder.setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(builder, padding);
  return choice.getResult(0);
}

Value Packing::unpackedElement() {
  auto position = [&](std::int64_t dim) -> Value { return linalg::IndexOp::create(builder, dim); };
  SmallVector<Size> indices;
  for (std::int64_t dim : outer)
    indices.push_back(builder.compute<arith::DivUIOp>(position(dim), tiles[dim]));
  for (std::int64_t dim : inner)
    indices.push_back(builder.compute<arith::RemUIOp>(position(dim), tiles[dim]));
  return read(packed, indices);
}

} // namespace irfarm::compiler
