#pragma once

#include "compiler/dialect/irf.h"

#include <mutex>

namespace irfarm::compiler {

/// Finds fields by their preorder ids, in time that follows their depth. Thread-safe.
class FieldIds {
public:
  /// Empty for a type past the limits of irf::Layouts.
  std::optional<std::uint32_t> largest(mlir::Type type);

  /// The type of field `id`, which must be in range. Calls `step` with the position at each level,
  /// outermost first.
  mlir::Type descend(mlir::Type type, std::uint32_t id,
                     llvm::function_ref<void(unsigned)> step = nullptr);

private:
  std::mutex mutex;
  irf::Layouts layouts;
  llvm::DenseMap<mlir::Type, llvm::SmallVector<std::uint32_t, 0>> directIds;
};

} // namespace irfarm::compiler
