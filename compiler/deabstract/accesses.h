#pragma once

// A function as promotion sees it: one graph over its blocks and its structured ops, at every
// depth, and the accesses to slots in each node. A node dominates another only if its SSA values
// are visible there.

#include "compiler/deabstract/dominance.h"
#include "compiler/deabstract/steps.h"

namespace irfarm::compiler {

/// A run of ops with no control flow that matters. Values that merge at its start become arguments
/// of `block`, results of `op`, or both: a loop passes the same operands to its body and its exit.
struct FlowNode {
  mlir::Block* block = nullptr;
  mlir::Operation* op = nullptr;
  Index join = noIndex;   ///< The first node that shares these operands.
  bool isExit = false;    ///< It sees the results, not the arguments.
  bool isOutside = false; ///< It cannot see the values of the regions that lead to it.
};

struct Slot {
  mlir::Operation* op;
  bool escapes = false;
};

struct Access {
  enum Kind : std::uint8_t { Declare, Load, Store, Destroy };

  mlir::Operation* op;
  Index slot;
  Index leaf; ///< The first that it touches.
  Index node;
  Index source = noIndex; ///< For a store of what a load gave, that load.
  Kind kind;
};

struct Accesses {
  std::vector<FlowNode> nodes;
  std::vector<Arc> arcs;
  /// For each arc, the op whose operands travel along it; a branch's arcs are adjacent. Null for an
  /// arc that control never takes, which only keeps a region from dominating what follows it.
  std::vector<mlir::Operation*> senders;
  std::vector<Slot> slots;
  std::vector<Access> list;                               ///< Each after those that dominate it.
  std::vector<std::pair<mlir::Operation*, Index>> fields; ///< Each `irf.field`, and its slot.

  bool isPromoted(const Access& access) const { return !slots[access.slot].escapes; }
};

/// Finds the slots of a flattened function, and says in `remarks` why each that escapes does.
Accesses findAccesses(mlir::func::FuncOp function, irf::Layouts& layouts, const SlotSet& kept,
                      Remarks& remarks);

} // namespace irfarm::compiler
