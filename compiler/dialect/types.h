#pragma once

#include "compiler/dialect/upstream.h"

#include "compiler/dialect/enums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "compiler/dialect/types.h.inc"

namespace irfarm::irf {

inline bool isAggregate(mlir::Type type) { return mlir::isa<StructType, mlir::TupleType>(type); }

/// The fields of a struct or a tuple. Any other type has none.
llvm::ArrayRef<mlir::Type> fieldTypes(mlir::Type type);

/// The most fields in one aggregate, counted at every depth. Type aliases could otherwise spell an
/// exponential number.
inline constexpr std::uint32_t maxFields = 1U << 20;

/// A type as a tree. Its leaves are the parts that are not aggregates.
struct Layout {
  std::uint32_t leaves = 1;
  std::uint32_t fields = 0; ///< At every depth. It is also the largest field id.
  unsigned depth = 0;
  llvm::SmallVector<std::uint32_t, 0> firstLeaf; ///< Of each direct field.
};

/// Computes each type's layout once. Not thread-safe.
class Layouts {
public:
  /// Null for a type past `maxFields` or `maxNesting`. The result lives as long as this object.
  const Layout* of(mlir::Type type) { return compute(type, 0); }

private:
  const Layout* compute(mlir::Type type, unsigned enclosing);

  Layout leaf;
  llvm::DenseMap<mlir::Type, std::unique_ptr<Layout>> known;
};

} // namespace irfarm::irf
