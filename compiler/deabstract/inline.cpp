#include "compiler/deabstract/deabstract.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// In ops, after its own calls are inlined. It bounds the growth at each call, so a call tree that
/// doubles at each level is cut off and not expanded.
constexpr std::int64_t smallFunction = 256;

struct Function {
  func::FuncOp op;
  SmallVector<Function*> callees; ///< One for each call.
  std::int64_t size = 0;          ///< In ops, with the inlined callees.
  std::int64_t callers = 0;
  unsigned depth = 0; ///< Of its own regions.
  enum { New, Open, Closed } state = New;
  bool recursive = false;
  bool needed = false;

  bool isInlinable() {
    return !recursive && op.getBody().hasOneBlock() && !op.getNoInline() &&
           (size <= smallFunction || (callers == 1 && op.isPrivate()));
  }
};

unsigned depthOf(Operation* op) {
  unsigned depth = 0;
  for (; !isa<func::FuncOp>(op); op = op->getParentOp())
    ++depth;
  return depth;
}

class Inliner {
public:
  explicit Inliner(ModuleOp module) {
    for (auto op : module.getOps<func::FuncOp>())
      functions[op.getSymNameAttr()].op = op;
    for (Function& function : llvm::make_second_range(functions))
      function.op.getBody().walk([&](Operation* op) {
        ++function.size;
        if (op->hasTrait<OpTrait::IsTerminator>())
          function.depth = std::max(function.depth, depthOf(op));
        if (auto call = dyn_cast<func::CallOp>(op)) {
          function.callees.push_back(&calleeOf(call));
          ++function.callees.back()->callers;
        }
      });
  }

  std::int64_t run() {
    for (Function& function : llvm::make_second_range(functions)) {
      function.needed |= !function.op.isPrivate() && !function.op.isExternal();
      if (function.needed && function.state == Function::New)
        search(function);
    }
    // Callers go first and copy untouched callees, so each op of the output is cloned once.
    for (Function* function : llvm::reverse(postOrder))
      if (function->needed)
        expand(function->op);
    for (Function& function : llvm::make_second_range(functions))
      if (!function.needed)
        function.op.erase();
    return inlined;
  }

private:
  Function& calleeOf(func::CallOp call) { return functions[call.getCalleeAttr().getAttr()]; }

  /// Depth first. Every cycle has a back edge, and its target stays a function.
  void search(Function& root) {
    SmallVector<std::pair<Function*, std::size_t>> stack{{&root, 0}};
    root.state = Function::Open;
    while (!stack.empty()) {
      auto& [function, next] = stack.back();
      if (next < function->callees.size()) {
        Function* callee = function->callees[next++];
        if (callee->state == Function::Open)
          callee->recursive = callee->needed = true;
        if (callee->state == Function::New) {
          callee->state = Function::Open;
          stack.emplace_back(callee, 0);
        }
        continue;
      }
      for (Function* callee : function->callees)
        if (callee->isInlinable())
          function->size += callee->size;
      function->state = Function::Closed;
      postOrder.push_back(function);
      stack.pop_back();
    }
  }

  void expand(func::FuncOp caller) {
    SmallVector<func::CallOp> calls;
    auto collect = [&](func::CallOp call) { calls.push_back(call); };
    caller.walk(collect);
    while (!calls.empty()) {
      func::CallOp call = calls.pop_back_val();
      Function& callee = calleeOf(call);
      if (!callee.isInlinable() || depthOf(call) + callee.depth > irf::maxNesting) {
        callee.needed = true;
        continue;
      }
      Block& body = callee.op.front();
      IRMapping mapping;
      mapping.map(body.getArguments(), call.getOperands());
      OpBuilder builder(call);
      for (Operation& op : body.without_terminator())
        builder.clone(op, mapping)->walk(collect);
      for (auto [result, value] : llvm::zip(call.getResults(), body.back().getOperands()))
        result.replaceAllUsesWith(mapping.lookup(value));
      call.erase();
      ++inlined;
    }
  }

  llvm::MapVector<StringAttr, Function> functions;
  SmallVector<Function*> postOrder;
  std::int64_t inlined = 0;
};

} // namespace

std::int64_t inlineCalls(ModuleOp module) { return Inliner(module).run(); }

} // namespace irfarm::compiler
