#pragma once

#include "compiler/dialect/irf.h"

#include <map>

namespace irfarm::compiler {

/// Judges a schedule from the IR alone. It shares no code with the scheduler, so that a mistake in
/// one does not hide in the other.
class ScheduleChecker {
public:
  /// Remembers the order of the ops before they are scheduled.
  explicit ScheduleChecker(mlir::ModuleOp module);

  /// Reports the first op that has left its block, precedes something that it depends on, or has
  /// more transfers in flight than `limits` allow. A resource without a limit has 1.
  mlir::LogicalResult check(const std::map<std::string, unsigned>& limits) const;

private:
  mlir::LogicalResult checkDependencies() const;

  mlir::ModuleOp module;
  std::vector<std::pair<mlir::Block*, std::vector<mlir::Operation*>>> blocks;
};

} // namespace irfarm::compiler
