#pragma once

// Two blocks of a region are *paired* if control passes through them in turn, whatever path it
// takes. A token that one starts and the other finishes is then finished exactly once, which saves
// following it through every block between.

#include <mlir/IR/Region.h>

namespace irfarm::compiler {

class PairedBlocks {
public:
  /// They are in one region, all of whose blocks are reachable. The first call for a region costs
  /// its size, and later ones nothing.
  bool arePaired(mlir::Block* first, mlir::Block* second);

private:
  void label(mlir::Region& region);

  llvm::DenseMap<mlir::Block*, std::uint64_t> labels;
};

} // namespace irfarm::compiler
