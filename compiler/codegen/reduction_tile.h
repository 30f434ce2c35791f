#pragma once

#include <cstdint>
#include <optional>

namespace irfarm::compiler {

/// What the choice of a tile may know about a reduction.
struct ReductionShape {
  /// Whether memory runs along a reduced axis. Otherwise it runs along a parallel one.
  bool reducesRows = true;
  /// The widest element among the inputs that run that way, or 0 if none does.
  std::int64_t elementBytes = 0;
  std::int64_t accumulatorBytes = 0; ///< Of all results together.
  std::int64_t payloadOps = 0;
  std::optional<std::int64_t> reducedExtent; ///< The product, if all reduced extents are static.
  bool hasDynamicParallelExtent = false;
};

/// What one thread does in one trip of its loop. The lowering expands it element by element.
struct ReductionTile {
  std::int64_t width = 1; ///< The elements of a load: a power of two.
  std::int64_t loads = 1;
};

/// The tile is bounded, and depends on no extent.
ReductionTile chooseTile(const ReductionShape& shape);

/// `--legacy reduction`.
ReductionTile chooseLegacyTile(const ReductionShape& shape);

} // namespace irfarm::compiler
