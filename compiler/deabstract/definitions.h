#pragma once

// What each load of a promoted slot reads, found without changing the IR. Each leaf of a slot is a
// variable, and a phi is a merge of one variable's values at the start of a node.

#include "compiler/deabstract/accesses.h"

namespace irfarm::compiler {

struct Phi {
  Index node;
  Index variable;   ///< The phis of one variable are adjacent.
  Index firstInput; ///< One for each arc to the node that control can take, in order.
  Index inputCount;
  mlir::Type type;
};

/// A definition is numbered as its access, or after all accesses as its phi. Only phis that some
/// load can reach exist.
struct Definitions {
  /// The store, phi or declaration that `definition` stands for.
  Index resolve(Index definition);

  /// Null for an access.
  const Phi* phi(Index definition) const {
    return definition < firstPhi ? nullptr : &phis[definition - firstPhi];
  }
  llvm::ArrayRef<Index> inputsOf(const Phi& phi) const {
    return llvm::ArrayRef(inputs).slice(phi.firstInput, phi.inputCount);
  }

  Index firstPhi = 0;
  std::vector<Phi> phis;
  std::vector<Index> inputs;
  std::vector<Index> sameAs;       ///< By definition: one that it equals, or itself.
  std::vector<mlir::Value> values; ///< By definition. So far only stores have one.
  Groups incoming;                 ///< Arcs, by their target.
};

/// Fails, with an error, if a load can read an uninitialised leaf.
mlir::FailureOr<Definitions> findDefinitions(const Accesses& accesses, irf::Layouts& layouts);

} // namespace irfarm::compiler
