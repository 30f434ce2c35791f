#include "compiler/deabstract/rebuild.h"
#include "compiler/deabstract/steps.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// A callee of several blocks becomes an `scf.execute_region`, which keeps its caller's block whole
/// for fusion and scheduling. From this depth on its blocks join the enclosing one's, so that a
/// long chain of such calls does not nest.
constexpr unsigned spliceDepth = 8;

struct Function {
  func::FuncOp op;
  ArrayRef<Survey::Call> calls;
  SmallVector<Function*, 1> callees; ///< One for each call. Null for an indirect one.
  std::int64_t ownSize = 0;
  std::int64_t size = 0;    ///< In ops, with the inlined callees.
  std::int64_t callers = 0; ///< Calls and constants.
  unsigned depth = 0;
  enum { New, Open, Closed } state = New;
  bool hasBuffer = false;
  bool recursive = false;
  bool inlinable = false;
  bool needed = false; ///< It stays in the module.
};

struct Site {
  Operation* op;
  Function* callee;
  unsigned depth;
  bool isOriginal; ///< Not a copy, so nothing will copy it later.
};

bool isAbstract(Type type) {
  return irf::isAggregate(type) || isa<irf::SlotType, FunctionType>(type) || isScalarMemRef(type);
}

bool returns(Block& block) { return isa<func::ReturnOp>(block.back()); }

class Inliner {
public:
  explicit Inliner(const Survey& survey)
      : functions(survey.functions.size()), named(survey.functions.size()) {
    for (auto [function, found] : llvm::zip(functions, survey.functions)) {
      function.op = found.op;
      function.calls = found.calls;
      function.size = function.ownSize = found.size;
      function.depth = found.depth;
      function.hasBuffer = found.hasBuffer;
      StringAttr name = function.op.getSymNameAttr();
      function.needed = !function.op.isPrivate() || survey.referenced.contains(name);
      named[name] = &function;
    }
    for (Function& function : functions)
      for (Survey::Call call : function.calls) {
        function.callees.push_back(namedBy(call.op));
        if (Function* callee = function.callees.back())
          ++callee->callers;
      }
  }

  std::int64_t run() {
    for (Function& function : functions)
      if (function.needed && function.state == Function::New)
        search(function);
    // Callers go first and copy untouched callees, so each op of the output is cloned at most once.
    for (Function* function : llvm::reverse(postOrder))
      if (function->needed)
        expand(*function);
    for (Function& function : functions)
      if (!function.needed)
        function.op.erase();
    remarks.finish();
    return inlined;
  }

private:
  Function* namedBy(Operation* op) const {
    if (auto call = dyn_cast<func::CallOp>(op))
      return named.at(call.getCalleeAttr().getAttr());
    auto constant = dyn_cast<func::ConstantOp>(op);
    return constant ? named.at(constant.getValueAttr().getAttr()) : nullptr;
  }

  /// Depth first. Every cycle has a back edge, and its target stays a function. A constant is an
  /// edge too, since it may become a call.
  void search(Function& root) {
    SmallVector<std::pair<Function*, std::size_t>> stack{{&root, 0}};
    root.state = Function::Open;
    while (!stack.empty()) {
      auto& [function, next] = stack.back();
      if (next < function->callees.size()) {
        Function* callee = function->callees[next];
        if (callee && callee->state == Function::Open)
          markRecursive(*callee, function->calls[next].op);
        ++next;
        if (callee && callee->state == Function::New) {
          callee->state = Function::Open;
          stack.emplace_back(callee, 0);
        }
        continue;
      }
      for (Function* callee : function->callees)
        if (callee && callee->inlinable)
          function->size += callee->size;
      function->inlinable = decide(*function);
      function->state = Function::Closed;
      postOrder.push_back(function);
      stack.pop_back();
    }
  }

  void explain(Location location, Function& function, const Twine& reason) {
    if (auto remark = remarks.add(location))
      *remark << "@" << function.op.getSymName() << " is not inlined: " << reason;
  }

  void markRecursive(Function& function, Operation* call) {
    if (!function.recursive && !function.op.getNoInline())
      explain(call->getLoc(), function, "it is recursive, and the limit is 0 levels of recursion");
    function.recursive = function.needed = true;
  }

  bool decide(Function& function) {
    func::FuncOp op = function.op;
    if (function.callers == 0 || function.recursive || op.isExternal() || op.getNoInline())
      return false;
    // Under irfarm-opt, an unknown op may leave the function in a way that we cannot redirect.
    if (llvm::any_of(op.getBody(),
                     [](Block& block) { return !returns(block) && !isBranch(&block.back()); }))
      return false;
    if (function.hasBuffer) {
      explain(op.getLoc(), function, "its 'memref.alloca' would last until its caller returns");
      return false;
    }
    std::int64_t copies = function.needed ? function.callers : function.callers - 1;
    if (function.size <= smallFunction || copies == 0)
      return true;
    if (llvm::none_of(op.getArgumentTypes(), isAbstract) &&
        llvm::none_of(op.getResultTypes(), isAbstract))
      return false;
    if (std::int64_t added = function.size - function.ownSize; added > maxExpansion) {
      explain(op.getLoc(), function,
              "its own calls expand to " + Twine(added) + " ops, and the limit is " +
                  Twine(maxExpansion));
      return false;
    }
    return affordCopies(op.getLoc(), function, copies);
  }

  bool affordCopies(Location location, Function& function, std::int64_t copies) {
    std::int64_t total = growth + copies * function.size;
    if (total > maxGrowth) {
      explain(location, function,
              "the module would grow by " + Twine(total) + " ops, and the limit is " +
                  Twine(maxGrowth));
      return false;
    }
    growth = total;
    return true;
  }

  /// Takes the last call first, so splitting a block moves only ops that will not move again.
  void expand(Function& caller) {
    for (auto [call, callee] : llvm::zip(caller.calls, caller.callees))
      pending.push_back({call.op, callee, call.depth, true});
    // Another round takes the indirect calls of what this one's calls return.
    while (!pending.empty()) {
      while (!pending.empty())
        visit(pending.pop_back_val());
      eraseReplacedCalls();
    }
    for (Site constant : constants) {
      if (constant.op->use_empty())
        constant.op->erase();
      else
        constant.callee->needed = true;
    }
    constants.clear();
    waiting.clear();
  }

  void visit(Site site) {
    if (isa<func::ConstantOp>(site.op)) {
      constants.push_back(site);
      return;
    }
    bool isIndirect = !site.callee;
    if (isIndirect && !makeDirect(site)) {
      waiting[site.op] = site.depth;
      return;
    }
    // `decide` could not count the copies that indirect calls make.
    if (site.callee->inlinable &&
        (!isIndirect || affordCopies(site.op->getLoc(), *site.callee, 1)) && inlineAt(site))
      replaced.push_back(site.op);
    else
      site.callee->needed = true;
  }

  bool makeDirect(Site& site) {
    auto indirect = cast<func::CallIndirectOp>(site.op);
    auto constant = indirect.getCallee().getDefiningOp<func::ConstantOp>();
    if (!constant)
      return false;
    Function* callee = namedBy(constant);
    OpBuilder builder(indirect);
    auto call =
        func::CallOp::create(builder, indirect.getLoc(), callee->op, indirect.getCalleeOperands());
    call.setArgAttrsAttr(indirect.getArgAttrsAttr());
    call.setResAttrsAttr(indirect.getResAttrsAttr());
    indirect->replaceAllUsesWith(call);
    indirect.erase();
    site = {call, callee, site.depth, /*isOriginal=*/false};
    return true;
  }

  /// In program order, so that uses do not move along a chain of calls that return their argument.
  void eraseReplacedCalls() {
    for (Operation* call : llvm::reverse(replaced)) {
      if (!waiting.empty())
        for (Operation* user : call->getUsers())
          if (auto entry = waiting.find(user); entry != waiting.end()) {
            pending.push_back({user, nullptr, entry->second, false});
            waiting.erase(entry);
          }
      call->replaceAllUsesWith(call->getOperands());
      call->erase();
    }
    inlined += std::ssize(replaced);
    replaced.clear();
  }

  /// Leaves the call in place, with the values that replace its results as its operands.
  bool inlineAt(Site site) {
    auto call = cast<func::CallOp>(site.op);
    Function& callee = *site.callee;
    Region& body = callee.op.getBody();
    bool splices = !body.hasOneBlock() && site.depth >= spliceDepth &&
                   isa<scf::ExecuteRegionOp>(call->getParentOp()) && llvm::any_of(body, returns);
    unsigned depth = site.depth + (body.hasOneBlock() || splices ? 0 : 1);
    if (depth + callee.depth > irf::maxNesting) {
      explain(call.getLoc(), callee,
              "regions would nest " + Twine(depth + callee.depth) + " deep, and the limit is " +
                  Twine(irf::maxNesting));
      return false;
    }

    bool moves = site.isOriginal && callee.callers == 1 && !callee.needed;
    // IRMapping::clear would keep the ops and blocks of an earlier copy.
    mapping = IRMapping();
    for (auto [argument, operand] : llvm::zip(body.getArguments(), call.getOperands())) {
      if (moves)
        argument.replaceAllUsesWith(operand);
      else
        mapping.map(argument, operand);
    }
    if (body.hasOneBlock()) {
      placeBlock(call, body.front(), moves);
    } else {
      Region blocks;
      if (moves) {
        body.front().eraseArguments(0, body.getNumArguments());
        blocks.takeBody(body);
      } else {
        body.cloneInto(&blocks, mapping);
      }
      splices ? spliceBlocks(call, blocks) : wrapBlocks(call, blocks);
    }
    for (auto [inner, next] : llvm::zip(callee.calls, callee.callees))
      pending.push_back({mapping.lookupOrDefault(inner.op), next, depth + inner.depth, moves});
    return true;
  }

  void placeBlock(func::CallOp call, Block& body, bool moves) {
    if (moves) {
      call->getBlock()->getOperations().splice(call->getIterator(), body.getOperations(),
                                               body.begin(), body.back().getIterator());
    } else {
      OpBuilder builder(call);
      for (Operation& op : body.without_terminator())
        builder.insert(op.clone(mapping));
    }
    call->setOperands(llvm::map_to_vector(
        body.back().getOperands(), [&](Value value) { return mapping.lookupOrDefault(value); }));
    if (moves)
      body.back().erase();
  }

  template <typename Exit, typename... Targets>
  static void replaceReturns(Region& blocks, Targets... targets) {
    for (Block& block : blocks)
      if (returns(block)) {
        Operation& exit = block.back();
        OpBuilder builder(exit.getContext());
        builder.setInsertionPoint(&exit);
        Exit::create(builder, exit.getLoc(), targets..., exit.getOperands());
        exit.erase();
      }
  }

  static void wrapBlocks(func::CallOp call, Region& blocks) {
    OpBuilder builder(call);
    auto wrapper = scf::ExecuteRegionOp::create(builder, call.getLoc(), call.getResultTypes());
    wrapper.getRegion().takeBody(blocks);
    replaceReturns<scf::YieldOp>(wrapper.getRegion());
    call->setOperands(wrapper.getResults());
  }

  static void spliceBlocks(func::CallOp call, Region& blocks) {
    Block* head = call->getBlock();
    Block* tail = head->splitBlock(call);
    for (Type type : call.getResultTypes())
      tail->addArgument(type, call.getLoc());
    replaceReturns<cf::BranchOp>(blocks, tail);
    OpBuilder builder = OpBuilder::atBlockEnd(head);
    cf::BranchOp::create(builder, call.getLoc(), &blocks.front());
    tail->getParent()->getBlocks().splice(tail->getIterator(), blocks.getBlocks());
    call->setOperands(tail->getArguments());
  }

  std::vector<Function> functions;
  DenseMap<StringAttr, Function*> named;
  SmallVector<Function*> postOrder;
  SmallVector<Site> pending;
  SmallVector<Site> constants;
  SmallVector<Operation*> replaced;
  DenseMap<Operation*, unsigned> waiting; ///< Indirect calls of unknown values, and their depths.
  IRMapping mapping;
  Remarks remarks{"functions or calls are not inlined"};
  std::int64_t growth = 0;
  std::int64_t inlined = 0;
};

} // namespace

std::int64_t inlineCalls(const Survey& survey) { return Inliner(survey).run(); }

} // namespace irfarm::compiler
