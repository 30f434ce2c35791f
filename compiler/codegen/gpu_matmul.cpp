// A matmul is any sum of products in which each of the two factors has parallel loops that the
// other lacks. That covers batches, transposes and convolutions.
//
// A workgroup computes a square tile of results. For each few terms of the sum, it copies a panel
// of each factor to shared memory, and each thread multiplies its own rows and columns of the two.

#include "compiler/codegen/gpu_matmul.h"

#include "compiler/codegen/accumulator.h"
#include "compiler/codegen/gpu_axes.h"
#include "compiler/codegen/gpu_reduction.h"
#include "compiler/codegen/gpu_tuning.h"
#include "runtime/module/gpu_abi.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

constexpr std::int64_t side = gpu::matmulTileSide;
constexpr std::int64_t depth = gpu::matmulPanelDepth;
constexpr std::int64_t ownSide = gpu::matmulThreadSide;
constexpr std::int64_t threadsAcross = side / ownSide;
static_assert(threadsAcross * threadsAcross == gpu::workgroupThreads);

/// The threads copy one element each of a patch of this size, and several patches cover a panel.
constexpr std::int64_t patchSide = gpu::warpLanes;
constexpr std::int64_t patchDepth = gpu::workgroupThreads / patchSide;

/// A panel has a line for each term. The padding puts a warp's stores in different banks.
constexpr std::int64_t lineLength = side + ownSide;
constexpr std::int64_t panelElements = depth * lineLength;

/// The finished tile takes the panels' place.
constexpr std::int64_t sharedElements = std::max(2 * panelElements, side* side);
static_assert(sharedElements * sizeof(double) <= module::gpu::maxSharedBytes);

/// One operand of the product.
struct Factor {
  Factor(linalg::GenericOp root, Value value)
      : stage(stageOf(root, value)), loops(root.getNumLoops()) {
    for (OpOperand* operand : stage.operands) {
      maps.push_back(root.getMatchingIndexingMap(operand));
      loops |= ~getUnusedDimsBitVector(maps.back());
    }
    for (Operation* op : stage.ops)
      op->walk([&](linalg::IndexOp index) { loops.set(index.getDim()); });
  }

  Stage stage;
  SmallVector<AffineMap> maps;
  llvm::SmallBitVector loops; ///< On which it depends.
  SmallVector<Axis> axes;     ///< The parallel ones on which the other does not.
};

/// As a double, which can't overflow.
std::optional<double> staticVolume(ArrayRef<Axis> axes) {
  double volume = 1;
  for (const Axis& axis : axes) {
    if (!axis.isStatic)
      return std::nullopt;
    volume *= static_cast<double>(axis.staticFactor);
  }
  return volume;
}

class MatmulEmitter {
public:
  MatmulEmitter(GpuBuilder& b, linalg::GenericOp root, const ReductionStages& stages,
                Operation* product)
      : b(b), root(root), stages(stages), accumulator(stages.combiners[0]), axes(b),
        factors{Factor(root, product->getOperand(0)), Factor(root, product->getOperand(1))} {
    for (const Axis& axis : axes.parallel) {
      bool inFirst = factors[0].loops[axis.counter()];
      bool inSecond = factors[1].loops[axis.counter()];
      (inFirst == inSecond ? batch : factors[inFirst ? 0 : 1].axes).push_back(axis);
    }
  }

  /// Thin results, and a few long sums, are better shared out as a reduction.
  bool gainsFromTiles() const {
    for (const Factor& factor : factors)
      if (staticVolume(factor.axes).value_or(side) < gpu::matmulLeastSide)
        return false;
    std::optional<double> results = staticVolume(axes.parallel);
    return !results || *results >= staticVolume(axes.serial).value_or(0);
  }

  void run() {
    arrangeAxes();
    describeGrid();
    b.planForResident(gpu::matmulResidentWorkgroups);
    shared = {b.sharedMemory(sharedElements * accumulator.bytes()), accumulator.type(), {}};
    thread = b.threadId();
    terms = volumeOf(b, axes.serial);
    for (unsigned which : {0, 1})
      extents[which] = volumeOf(b, factors[which].axes);

    Value down = b.ceilDiv(extents[0], side);
    Value across = b.ceilDiv(extents[1], side);
    Value tiles = b.mul(volumeOf(b, batch), b.mul(down, across));
    b.loop(b.workgroupId(), tiles, b.workgroupCount(), {}, [&](Value number, ValueRange) {
      Value band = b.div(number, across);
      Tile tile{
          Values(b.extents.size(), b.index(0)),
          {b.mul(b.rem(band, down), b.index(side)), b.mul(b.rem(number, across), b.index(side))}};
      locate(b, batch, b.div(band, down), tile.indices);
      finish(tile, accumulate(tile));
      return Values{};
    });
  }

private:
  struct Tile {
    Values indices;             ///< With those of the batch set.
    std::array<Value, 2> start; ///< Its first row and column.
  };

  /// An element of a panel.
  struct Place {
    Value position, term;
  };

  /// The first factor gives the rows, and the second the columns, along which the outputs run.
  void arrangeAxes() {
    for (Factor& factor : factors)
      axes.putBestLast(factor.axes, b.space.outputs);
    if (axes.locality(b.space.outputs, factors[0].axes.back()) >
        axes.locality(b.space.outputs, factors[1].axes.back()))
      std::swap(factors[0], factors[1]);
    axes.putBestLast(axes.serial, b.space.inputs);
  }

  /// A grid can divide only single extents, so it may have more workgroups than there are tiles.
  void describeGrid() {
    SmallVector<std::uint32_t> tile(b.extents.size(), 1);
    for (const Factor& factor : factors) {
      SmallVector<unsigned> loops;
      for (const Axis& axis : llvm::reverse(factor.axes))
        llvm::append_range(loops, llvm::reverse(axis.loops));
      // As an unsigned number, a dynamic extent is the longest.
      auto length = [&](unsigned loop) {
        return static_cast<std::uint64_t>(b.space.extents[loop]);
      };
      tile[*std::ranges::max_element(loops, {}, length)] = side;
    }
    b.info->grid.clear();
    for (auto [loop, extent] : llvm::enumerate(b.extents))
      if (isParallel(b.space, loop))
        b.info->grid.emplace_back(extent.slot, tile[loop]);
  }

  /// The elements that this thread copies. Neighbouring threads read neighbours in memory.
  SmallVector<Place> placesIn(const Factor& factor) {
    bool alongTerms = axes.locality(factor.maps, axes.serial.back()) >=
                      axes.locality(factor.maps, factor.axes.back());
    Value width = b.index(alongTerms ? patchDepth : patchSide);
    Place first{b.rem(thread, width), b.div(thread, width)};
    if (alongTerms)
      std::swap(first.position, first.term);
    SmallVector<Place> places;
    for (std::int64_t position = 0; position < side; position += patchSide)
      for (std::int64_t term = 0; term < depth; term += patchDepth)
        places.push_back(
            {b.add(first.position, b.index(position)), b.add(first.term, b.index(term))});
    return places;
  }

  /// This thread's part of both panels. It has no branch, so that all its loads can be in flight:
  /// a place past an edge repeats the last one before it.
  Values fetch(const Tile& tile, Value firstTerm) {
    auto within = [&](Value extent, Value start, Value offset) {
      return b.min(b.add(start, offset), b.sub(extent, b.index(1)));
    };
    return b.contained([&] {
      Values elements;
      for (auto [factor, extent, start] : llvm::zip(factors, extents, tile.start))
        for (Place place : placesIn(factor)) {
          Values indices = tile.indices;
          locate(b, factor.axes, within(extent, start, place.position), indices);
          locate(b, axes.serial, within(terms, firstTerm, place.term), indices);
          Value element = emitStage(b, root, factor.stage, indices, b.captures())[0];
          elements.push_back(accumulator.widen(b, element));
        }
      return elements;
    });
  }

  Value panelOffset(unsigned which, Place place) {
    return b.add(b.multiplyAdd(place.term, b.index(lineLength), place.position),
                 b.index(which * panelElements));
  }

  /// Past the last term the factors are -0 and 0, whose product changes no sum.
  void storePanels(ValueRange elements, Value firstTerm) {
    std::array<Value, 2> padding{accumulator.identity(b),
                                 arith::ConstantOp::create(b, b.getZeroAttr(accumulator.type()))};
    Value remaining = b.sub(terms, firstTerm);
    for (unsigned which : {0, 1})
      for (Place place : placesIn(factors[which])) {
        b.store(shared, panelOffset(which, place),
                b.select(b.less(place.term, remaining), elements.front(), padding[which]));
        elements = elements.drop_front();
      }
  }

  /// The first row and column, within the tile, of this thread's results.
  std::array<Value, 2> ownCorner() {
    return {b.mul(b.div(thread, b.index(threadsAcross)), b.index(ownSide)),
            b.mul(b.rem(thread, b.index(threadsAcross)), b.index(ownSide))};
  }

  Value addProduct(Value total, Value left, Value right) {
    if (isa<FloatType>(accumulator.type()))
      return math::FmaOp::create(b, left, right, total);
    return b.add(total, b.mul(left, right));
  }

  Values multiplyPanels(Values totals) {
    auto [firstRow, firstColumn] = ownCorner();
    for (std::int64_t term = 0; term < depth; ++term) {
      Values rows = b.loadVector(shared, panelOffset(0, {firstRow, b.index(term)}), ownSide);
      Values columns = b.loadVector(shared, panelOffset(1, {firstColumn, b.index(term)}), ownSide);
      for (auto [number, total] : llvm::enumerate(totals))
        total = addProduct(total, rows[number / ownSide], columns[number % ownSide]);
    }
    return totals;
  }

  /// This thread's results, row by row. The next panels are loaded while these are multiplied.
  Values accumulate(const Tile& tile) {
    constexpr std::size_t own = ownSide * ownSide;
    Values identities(own, accumulator.identity(b));
    auto step = [&](Value firstTerm, ValueRange carried) {
      b.barrier();
      storePanels(carried.drop_front(own), firstTerm);
      Values next = fetch(tile, b.add(firstTerm, b.index(depth)));
      b.barrier();
      Values results = multiplyPanels(carried.take_front(own));
      results.append(next);
      return results;
    };
    auto overTerms = [&] {
      Values carried = identities;
      carried.append(fetch(tile, b.index(0)));
      carried = b.loop(b.index(0), terms, b.index(depth), carried, step);
      carried.truncate(own);
      return carried;
    };
    return b.ifElse(b.less(b.index(0), terms), overTerms, [&] { return identities; });
  }

  /// The totals pass through shared memory, so that stores coalesce and the consumer is not copied
  /// for each of a thread's results.
  void finish(const Tile& tile, ValueRange totals) {
    Value width = b.index(side);
    std::array<Value, 2> own = ownCorner();
    Value corner = b.multiplyAdd(own[0], width, own[1]);
    b.barrier();
    for (std::int64_t number = 0; number < std::ssize(totals); ++number)
      b.store(shared, b.add(corner, b.index(number / ownSide * side + number % ownSide)),
              totals[number]);
    b.barrier();

    Value column = b.rem(thread, width);
    auto finishRow = [&](Value row, ValueRange) {
      Values indices = tile.indices;
      locate(b, factors[0].axes, b.add(tile.start[0], row), indices);
      locate(b, factors[1].axes, b.add(tile.start[1], column), indices);
      Value total = b.load(shared, b.multiplyAdd(row, width, column));
      finishReduction(b, root, stages, indices, total);
      return Values{};
    };
    Value rows = b.min(b.sub(extents[0], tile.start[0]), width);
    b.when(b.less(b.add(tile.start[1], column), extents[1]), [&] {
      b.contained([&] {
        return b.loop(b.div(thread, width), rows, b.index(gpu::workgroupThreads / side), {},
                      finishRow);
      });
    });
  }

  GpuBuilder& b;
  linalg::GenericOp root;
  const ReductionStages& stages;
  Accumulator accumulator;
  Axes axes;
  std::array<Factor, 2> factors;
  SmallVector<Axis> batch;
  Buffer shared;
  Value thread, terms;
  std::array<Value, 2> extents; ///< How many rows and columns there are.
};

} // namespace

bool tryToEmitMatmul(GpuBuilder& b, linalg::GenericOp root) {
  ReductionStages stages(root);
  if (stages.combiners.size() != 1 || !isa<arith::AddFOp, arith::AddIOp>(stages.combiners[0]))
    return false;
  Operation* product = stages.element.results[0].getDefiningOp();
  // An assertion may concern both factors, and so must run at every point.
  if (!isa_and_present<arith::MulFOp, arith::MulIOp>(product) ||
      !llvm::all_of(stages.element.ops, [](Operation* op) { return isMemoryEffectFree(op); }))
    return false;
  MatmulEmitter emitter(b, root, stages, product);
  if (!emitter.gainsFromTiles())
    return false;
  emitter.run();
  return true;
}

} // namespace irfarm::compiler
