// What one member of a team loads and computes. gpu_teams.h tells how the parts come together.

#include "compiler/codegen/gpu_reduction.h"

#include "compiler/codegen/gpu_axes.h"
#include "compiler/codegen/gpu_teams.h"
#include "compiler/codegen/gpu_tuning.h"
#include "compiler/codegen/reduction_tile.h"

#include <llvm/Support/CheckedArithmetic.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

class ReductionEmitter {
public:
  ReductionEmitter(GpuBuilder& b, linalg::GenericOp root, bool legacyTile)
      : b(b), root(root), stages(root), axes(b) {
    for (Operation* combiner : stages.combiners)
      accumulators.emplace_back(combiner);
    arrangeAxes();
    ReductionShape shape = describe();
    tile = (legacyTile ? chooseLegacyTile : chooseTile)(shape);
    columnsPerOwner = reducesRows ? 1 : tile.width;
    bool isLight = stages.element.operands.size() <= 1 &&
                   shape.payloadOps <= gpu::lightPayloadOps &&
                   columnsPerOwner * shape.accumulatorBytes <= gpu::lightAccumulatorBytes;
    b.planForResident(isLight ? gpu::lightResidentWorkgroups : 1);
  }

  void run() {
    b.info->grain = gpu::workgroupThreads * gpu::tilesPerThread * tile.width * tile.loads;
    for (const Axis& axis : axes.serial)
      for (unsigned loop : axis.loops)
        b.info->reduced.push_back(b.extents[loop].slot);

    ownerAxes = axes.parallel;
    if (!reducesRows)
      ownerAxes.back().extent = b.ceilDiv(vectorAxis().extent, tile.width);
    innerTrips = b.ceilDiv(axes.serial.back().extent, tile.loads * (reducesRows ? tile.width : 1));
    SmallVector<Accumulator> perThread;
    for (std::int64_t column = 0; column < columnsPerOwner; ++column)
      perThread.append(accumulators);
    teams.emplace(b, reducesRows, volumeOf(b, ownerAxes),
                  b.mul(volumeOf(b, outerAxes()), innerTrips), perThread);
    teams->run([&](Value owner) { return accumulate(owner); },
               [&](Value owner, ValueRange totals) { finish(owner, totals); });
  }

private:
  /// A member's part of the innermost reduced axis.
  struct Share {
    Value member, members;
    Value laneBits; ///< The logarithm of the number of members that take neighbouring positions.
  };

  /// A point of the iteration space, and the elements that have been loaded for it.
  struct Point {
    Values indices;
    IRMapping mapping;
  };
  using Points = SmallVector<Point, 0>;

  const Axis& vectorAxis() const { return reducesRows ? axes.serial.back() : axes.parallel.back(); }
  ArrayRef<Axis> outerAxes() const { return ArrayRef(axes.serial).drop_back(); }
  AffineMap mapOf(OpOperand* operand) { return root.getMatchingIndexingMap(operand); }
  bool isAlwaysAligned() const { return vectorAxis().staticFactor % tile.width == 0; }

  /// Puts last the axes along which the inputs run, and picks the one for vectors.
  void arrangeAxes() {
    SmallVector<AffineMap> streamed;
    for (OpOperand* input : stages.element.operands)
      if (llvm::any_of(axes.serial, [&](const Axis& axis) {
            return mapOf(input).isFunctionOfDim(axis.counter());
          }))
        streamed.push_back(mapOf(input));
    axes.putBestLast(axes.parallel, streamed);
    axes.putBestLast(axes.serial, streamed);
    reducesRows = axes.parallel.empty() || axes.locality(streamed, axes.serial.back()) >
                                               axes.locality(streamed, axes.parallel.back());
    for (OpOperand* input : stages.element.operands)
      if (axes.isContiguous(mapOf(input), vectorAxis()) &&
          (!lead || mapOf(input).getNumResults() > mapOf(lead).getNumResults()))
        lead = input;

    // With any dynamic extent the reduced ones count as dynamic too, so that nothing is folded for
    // one size that stays for another.
    if (llvm::any_of(b.space.extents, ShapedType::isDynamic))
      for (Axis& axis : axes.serial) {
        axis.extent = b.index(1);
        for (unsigned loop : axis.loops)
          axis.extent = b.mul(axis.extent, b.slotValue(b.extents[loop].slot));
      }
  }

  ReductionShape describe() {
    ReductionShape shape{.reducesRows = reducesRows, .payloadOps = 1, .reducedExtent = 1};
    for (OpOperand* input : stages.element.operands)
      if (axes.isContiguous(mapOf(input), vectorAxis()))
        shape.elementBytes =
            std::max<std::int64_t>(shape.elementBytes, irf::elementBytes(input->get().getType()));
    for (const Accumulator& accumulator : accumulators)
      shape.accumulatorBytes += accumulator.bytes();
    for (Operation* op : stages.element.ops)
      op->walk([&](Operation*) { ++shape.payloadOps; });
    for (const Axis& axis : axes.serial)
      shape.reducedExtent = axis.isStatic && shape.reducedExtent
                                ? llvm::checkedMul(*shape.reducedExtent, axis.staticFactor)
                                : std::nullopt;
    shape.hasDynamicParallelExtent =
        llvm::any_of(axes.parallel, [](const Axis& axis) { return !axis.isStatic; });
    return shape;
  }

  Values indicesOf(Value owner) {
    Values indices(b.extents.size(), b.index(0));
    locate(b, ownerAxes, owner, indices);
    return indices;
  }

  static Values with(Values indices, const Axis& axis, Value position) {
    indices[axis.counter()] = position;
    return indices;
  }

  Values accumulate(Value owner) {
    Values indices = indicesOf(owner);
    if (reducesRows)
      return overOuterAxes(indices, [&](const Share& share, ValueRange totals) {
        return accumulateRow(indices, share, totals);
      });
    auto overColumns = [&](bool isAligned) {
      Values columns = columnsOf(indices, b.createOrFold<arith::ConstantIntOp>(isAligned, 1));
      // An owner past the end of its row repeats the last column, whose result it then drops.
      if (!isAligned)
        for (Value& column : columns)
          column = b.min(column, b.sub(vectorAxis().extent, b.index(1)));
      Values own = indices;
      return overOuterAxes(own, [&](const Share& share, ValueRange totals) {
        return accumulateColumns(own, columns, isAligned, share, totals);
      });
    };
    return b.ifElse(
        columnsAreAligned(), [&] { return overColumns(true); }, [&] { return overColumns(false); });
  }

  /// Members spread along the innermost reduced axis as far as it has work for them, and the rest
  /// of them over the other reduced axes, whose `indices` are set for `body`.
  Values overOuterAxes(Values& indices, function_ref<Values(const Share&, ValueRange)> body) {
    if (outerAxes().empty())
      return body({teams->member, teams->members, teams->teamBits}, teams->identities());
    Value innerBits = b.min(b.ceilLog2(innerTrips), b.index(32));
    Value across = b.min(teams->members, b.shl(b.index(1), innerBits));
    Share share{b.rem(teams->member, across), across, b.min(teams->teamBits, innerBits)};
    Value first = b.div(teams->member, across);
    Value step = b.div(teams->members, across);
    Value works = b.both(b.less(first, step), b.less(b.index(0), innerTrips));
    Value end = b.select(works, volumeOf(b, outerAxes()), b.index(0));
    return b.loop(first, end, step, teams->identities(), [&](Value point, ValueRange totals) {
      locate(b, outerAxes(), point, indices);
      return body(share, totals);
    });
  }

  /// Runs this member's tiles of the positions below `count`. A tile has no branch, so that all its
  /// loads can be in flight: a position past the end repeats the first, and its result is dropped.
  Values overTiles(const Share& share, Value count, ValueRange totals,
                   function_ref<Points(Value)> fetchAt) {
    Value loads = b.index(tile.loads);
    Value lane = b.lowBits(share.member, share.laneBits);
    Value start = b.multiplyAdd(b.sub(share.member, lane), loads, lane);
    Value lanes = b.shl(b.index(1), share.laneBits);
    auto emitTile = [&](Value first, ValueRange earlier) {
      Values own = earlier;
      Value position = first;
      SmallVector<std::pair<Value, Points>> inFlight;
      for (std::int64_t load = 1; load <= tile.loads; ++load) {
        Value exists = b.less(position, count);
        inFlight.emplace_back(exists, fetchAt(b.select(exists, position, first)));
        position = b.add(position, lanes);
        if (load % gpu::loadsInFlight != 0 && load < tile.loads)
          continue;
        for (auto& [counts, points] : inFlight)
          own = teams->combineIf(counts, own, evaluate(points));
        inFlight.clear();
      }
      return own;
    };
    return b.loop(start, count, b.mul(share.members, loads), totals, emitTile);
  }

  /// Vectors cover the row from its first aligned element, and single loads the two ends.
  Values accumulateRow(const Values& indices, const Share& share, ValueRange totals) {
    const Axis& row = vectorAxis();
    Value width = b.index(tile.width);
    Value head = b.index(0);
    if (!isAlwaysAligned()) {
      Value start = b.offsetFor(*lead, indices);
      head = b.min(b.rem(b.sub(b.index(0), start), width), row.extent);
    }
    Value vectors = b.div(b.sub(row.extent, head), width);
    Values own = overTiles(share, vectors, totals, [&](Value vector) {
      Value first = b.multiplyAdd(vector, width, head);
      Values positions;
      for (std::int64_t element = 0; element < tile.width; ++element)
        positions.push_back(b.add(first, b.index(element)));
      return fetch(indices, positions, [&](OpOperand* input) {
        return isAlwaysAligned() || mapOf(input) == mapOf(lead);
      });
    });
    if (isAlwaysAligned())
      return own;
    Value covered = b.mul(vectors, width);
    return b.loop(share.member, b.sub(row.extent, covered), share.members, own,
                  [&](Value edge, ValueRange earlier) {
                    Value position = b.select(b.less(edge, head), edge, b.add(edge, covered));
                    Points point = fetch(indices, position, [](auto) { return false; });
                    return teams->combine(earlier, evaluate(point));
                  });
  }

  Value columnsAreAligned() {
    if (isAlwaysAligned())
      return arith::ConstantIntOp::create(b, 1, 1);
    return b.equal(b.rem(vectorAxis().extent, b.index(tile.width)), b.index(0));
  }

  /// Where rows are aligned, an owner's columns are neighbours. Elsewhere the owners' columns
  /// interleave, so that single loads coalesce.
  Values columnsOf(const Values& indices, Value areAligned) {
    Value number = indices[vectorAxis().counter()];
    Value first = b.select(areAligned, b.mul(number, b.index(tile.width)), number);
    Value stride = b.select(areAligned, b.index(1), ownerAxes.back().extent);
    Values columns;
    for (std::int64_t column = 0; column < tile.width; ++column)
      columns.push_back(b.multiplyAdd(stride, b.index(column), first));
    return columns;
  }

  Values accumulateColumns(const Values& indices, ValueRange columns, bool isAligned,
                           const Share& share, ValueRange totals) {
    const Axis& down = axes.serial.back();
    return overTiles(share, down.extent, totals, [&](Value position) {
      return fetch(with(indices, down, position), columns, [&](auto) { return isAligned; });
    });
  }

  /// Loads the inputs at these positions along the vector axis. For a contiguous input, `isAligned`
  /// tells whether they form one aligned vector.
  Points fetch(const Values& indices, ValueRange positions,
               function_ref<bool(OpOperand*)> isAligned) {
    Points points;
    for (Value position : positions)
      points.push_back({with(indices, vectorAxis(), position), b.captures()});
    for (OpOperand* input : stages.element.operands) {
      if (points.size() == 1 || !axes.isContiguous(mapOf(input), vectorAxis()) ||
          !isAligned(input)) {
        for (Point& point : points)
          load(input, point);
        continue;
      }
      Value offset = b.offsetFor(*input, points[0].indices);
      for (auto [point, element] :
           llvm::zip(points, b.loadVector(b.bufferOf(*input), offset, tile.width)))
        point.mapping.map(root.getMatchingBlockArgument(input), element);
    }
    return points;
  }

  void load(OpOperand* operand, Point& point) {
    point.mapping.map(root.getMatchingBlockArgument(operand),
                      b.load(b.bufferOf(*operand), b.offsetFor(*operand, point.indices)));
  }

  /// What the points of one load add to each of a thread's accumulators.
  Values evaluate(Points& points) {
    SmallVector<Values> parts;
    for (Point& point : points) {
      parts.push_back(
          b.emitPayload(stages.element.ops, stages.element.results, point.indices, point.mapping));
      for (auto [accumulator, value] : llvm::zip(accumulators, parts.back()))
        value = accumulator.widen(b, value);
    }
    if (!reducesRows) {
      Values columns;
      for (const Values& part : parts)
        columns.append(part);
      return columns;
    }
    for (std::size_t half = parts.size() / 2; half > 0; half /= 2)
      for (std::size_t part = 0; part < half; ++part)
        parts[part] = teams->combine(parts[part], parts[part + half]);
    return parts[0];
  }

  void finish(Value owner, ValueRange totals) {
    Values indices = indicesOf(owner);
    if (reducesRows)
      return finishReduction(b, root, stages, indices, totals);
    for (Value column : columnsOf(indices, columnsAreAligned())) {
      b.when(b.less(column, vectorAxis().extent), [&] {
        finishReduction(b, root, stages, with(indices, vectorAxis(), column),
                        totals.take_front(accumulators.size()));
      });
      totals = totals.drop_front(accumulators.size());
    }
  }

  GpuBuilder& b;
  linalg::GenericOp root;
  ReductionStages stages;
  Axes axes;
  SmallVector<Accumulator> accumulators;
  bool reducesRows = true;
  OpOperand* lead = nullptr; ///< The largest contiguous input, to which vectors are aligned.
  ReductionTile tile;
  std::int64_t columnsPerOwner = 1;
  SmallVector<Axis> ownerAxes; ///< The parallel axes, with columns counted in vectors.
  Value innerTrips;            ///< The tiles along the innermost reduced axis.
  std::optional<Teams> teams;
};

} // namespace

void emitReduction(GpuBuilder& b, linalg::GenericOp root, bool legacyTile) {
  ReductionEmitter(b, root, legacyTile).run();
}

Values emitStage(GpuBuilder& b, linalg::GenericOp root, const Stage& stage, ValueRange indices,
                 IRMapping mapping) {
  for (OpOperand* operand : stage.operands)
    mapping.map(root.getMatchingBlockArgument(operand),
                b.load(b.bufferOf(*operand), b.offsetFor(*operand, indices)));
  return b.emitPayload(stage.ops, stage.results, indices, mapping);
}

void finishReduction(GpuBuilder& b, linalg::GenericOp root, const ReductionStages& stages,
                     ValueRange indices, ValueRange totals) {
  IRMapping mapping = b.captures();
  Values initials = emitStage(b, root, stages.initial, indices, mapping);
  for (auto [combiner, initial, total] : llvm::zip(stages.combiners, initials, totals)) {
    Accumulator accumulator(combiner);
    Value whole = accumulator.combine(b, accumulator.widen(b, initial), total);
    mapping.map(combiner->getResult(0), accumulator.narrow(b, whole));
  }
  Values results = emitStage(b, root, stages.final, indices, std::move(mapping));
  for (auto [output, result] : llvm::zip(root.getDpsInitsMutable(), results))
    b.store(b.bufferOf(output), b.offsetFor(output, indices), result);
}

} // namespace irfarm::compiler
