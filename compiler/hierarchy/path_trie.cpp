#include "compiler/hierarchy/path_trie.h"

namespace irfarm::compiler {

using namespace mlir;

PathTrie::PathTrie(ModuleOp top, const LabelTables& tables)
    : tables(tables), nodes(tables.modules().size()) {
  for (Operation& op : *top.getBody()) {
    if (auto path = dyn_cast<irf::PathOp>(op))
      add(path);
    else if (auto verbatim = dyn_cast<irf::VerbatimOp>(op))
      add(verbatim);
    else if (auto bind = dyn_cast<irf::BindOp>(op))
      root(*tables.find(bind.getTarget().getRootReference()))
          .endings.push_back({bind, irf::labelOf(bind.getTarget())});
  }
  for (const ModuleTable& table : tables.modules())
    for (Operation* user : table.users)
      if (auto verbatim = dyn_cast<irf::VerbatimOp>(user))
        add(verbatim);
}

void PathTrie::add(irf::PathOp path) {
  auto elements = path.getElements().getAsRange<SymbolRefAttr>();
  SymbolRefAttr current = *elements.begin();
  PathNode* node = &root(*tables.find(current.getRootReference()));
  for (SymbolRefAttr next : llvm::drop_begin(elements)) {
    Hop hop(irf::labelOf(current), next.getRootReference());
    PathNode*& child = edges[{node, hop}];
    if (!child) {
      child = &nodes.emplace_back();
      node->children.emplace_back(hop, child);
    }
    node = child;
    current = next;
  }
  node->endings.push_back({path, irf::labelOf(current)});
  node->hasBareEnding |= !irf::labelOf(current);
  pinIfInstance(current);
}

void PathTrie::add(irf::VerbatimOp verbatim) {
  for (auto reference : verbatim.getReferences().getAsRange<SymbolRefAttr>()) {
    quoted.insert(reference.getRootReference());
    pinIfInstance(reference);
  }
}

void PathTrie::pinIfInstance(SymbolRefAttr reference) {
  StringAttr label = irf::labelOf(reference);
  if (label && tables.find(reference.getRootReference())->find(label)->kind == Target::Instance)
    pinned.insert({reference.getRootReference(), label});
}

} // namespace irfarm::compiler
