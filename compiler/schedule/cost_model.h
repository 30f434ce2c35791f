#pragma once

#include "compiler/dialect/irf.h"
#include "compiler/schedule/profile.h"

namespace irfarm::compiler::schedule {

/// Times from a profile, and from sizes where the profile has none.
class CostModel {
public:
  CostModel(mlir::ModuleOp module, Profile profile);

  Cycles costOf(irf::DispatchOp dispatch) const;

  /// Of the transfer behind a token. Only a token that comes straight from a start has a name.
  Cycles latencyOf(mlir::Value token);

  /// Of a tensor or of a token's buffer, and 0 for any other type.
  Bytes bytesOf(mlir::Type type);

  /// Whether the profile has names, and none has matched a kernel or a transfer so far.
  bool ignoresProfile() const {
    return !hasMatched && !(profile.costs.empty() && profile.latencies.empty());
  }

private:
  Profile profile;
  bool hasMatched = false;
  llvm::DenseMap<mlir::StringAttr, Cycles> kernels;
  llvm::DenseMap<mlir::Type, Bytes> sizes;
};

/// A start's key in a profile: the name in its location, or else `file:line:column`.
std::string transferName(mlir::Location location);

} // namespace irfarm::compiler::schedule
