#pragma once

#include <atomic>
#include <mlir/IR/Threading.h>

namespace irfarm::compiler {

/// Checks every item, even after a failure, so the diagnostics and their order do not depend on the
/// number of threads. `items` must have random access: MLIR advances from the start to each one.
template <typename Items, typename Check>
mlir::LogicalResult checkEachInParallel(mlir::MLIRContext* context, Items items, Check check) {
  static_assert(std::random_access_iterator<decltype(items.begin())>);
  std::atomic<bool> ok = true;
  mlir::parallelForEach(context, items, [&](auto& item) {
    if (mlir::failed(check(item)))
      ok = false;
  });
  return mlir::success(ok);
}

} // namespace irfarm::compiler
