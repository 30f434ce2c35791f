#include "compiler/schedule/call_order.h"

#include <llvm/ADT/SCCIterator.h>

namespace {

struct Caller {
  llvm::SmallVector<const Caller*, 2> callees;
};

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
template <>
struct llvm::GraphTraits<const Caller*> {
  using NodeRef = const Caller*;
  using ChildIteratorType = const NodeRef*;

  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef node) { return node->callees.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->callees.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace irfarm::compiler::schedule {

std::vector<llvm::SmallVector<std::uint32_t, 1>> calleesFirst(const Program& program) {
  std::vector<Caller> graph(program.functions.size());
  Caller root;
  for (auto [caller, function] : llvm::zip(graph, program.functions)) {
    root.callees.push_back(&caller);
    for (std::uint32_t callee : function.callees)
      caller.callees.push_back(&graph[callee]);
  }
  std::vector<llvm::SmallVector<std::uint32_t, 1>> groups;
  for (auto group = llvm::scc_begin<const Caller*>(&root); group->front() != &root; ++group) {
    groups.emplace_back();
    for (const Caller* member : *group)
      groups.back().push_back(member - graph.data());
  }
  return groups;
}

} // namespace irfarm::compiler::schedule
