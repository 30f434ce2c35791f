#pragma once

#include "compiler/verify/label_tables.h"

#include <deque>

namespace irfarm::compiler {

/// A step into an instance: its label, and the module that it then runs.
using Hop = std::pair<mlir::StringAttr, mlir::StringAttr>;

/// One sequence of hops from one root module.
struct PathNode {
  /// A path, or a bind, whose last element is in this node's module.
  struct Ending {
    mlir::Operation* op;
    mlir::StringAttr label; ///< Null for a bare module.
  };

  llvm::SmallVector<std::pair<Hop, PathNode*>, 0> children;
  llvm::SmallVector<Ending, 1> endings;
  bool hasBareEnding = false;

  // What the inliner has done with this node.
  bool isPlaced = false;
  mlir::StringAttr sharedCopy;
};

/// Paths with a common prefix share its nodes. References must be valid.
class PathTrie {
public:
  PathTrie(mlir::ModuleOp top, const LabelTables& tables);

  PathNode& root(const ModuleTable& module) { return nodes[tables.indexOf(module)]; }

  /// Whether a path ends at this instance or a verbatim names it, so that it must stay one.
  bool isPinned(mlir::StringAttr module, mlir::StringAttr label) const {
    return pinned.contains({module, label});
  }

  /// Whether a verbatim names the module or one of its labels.
  bool isQuoted(mlir::StringAttr module) const { return quoted.contains(module); }

private:
  void add(irf::PathOp path);
  void add(irf::VerbatimOp verbatim);
  void pinIfInstance(mlir::SymbolRefAttr reference);

  const LabelTables& tables;
  std::deque<PathNode> nodes; ///< The roots come first.
  llvm::DenseMap<std::pair<PathNode*, Hop>, PathNode*> edges;
  llvm::DenseSet<std::pair<mlir::StringAttr, mlir::StringAttr>> pinned;
  llvm::DenseSet<mlir::StringAttr> quoted;
};

} // namespace irfarm::compiler
