// Works from the outermost modules inwards, so it always copies a module that is still untouched,
// and each op moves or is cloned once. A body is reached with the trie nodes that lead to it, one
// for each module on the way where paths start. The longest comes first, and implies the others.

#include "compiler/hierarchy/path_trie.h"
#include "compiler/hierarchy/steps.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// Leaves room for the regions that later steps add.
constexpr unsigned maxInlinedDepth = irf::maxNesting / 2;

using Nodes = SmallVector<PathNode*, 2>;

/// A module of the output, which takes in the bodies of others.
struct Host {
  StringAttr name;
  DenseSet<StringAttr> labels;
};

/// Where a body is put.
struct Place {
  Host* host;
  unsigned depth;  ///< Of regions in the host.
  bool isOriginal; ///< The input's own ops, of which no later copy will be made.
};

/// An instance that is still to be looked at.
struct Site {
  irf::InstanceOp instance;
  Place place;
  bool isPinned;
  SmallVector<Nodes, 1> nodes; ///< For each of its modules.
};

/// The state of one module of the input.
struct Source {
  std::int64_t instances = 0;
  bool isNeeded = false; ///< As itself, whatever copies of it are made.
  bool isTaken = false;  ///< Its only instance has specialised it in place.
};

/// What is known while one body is entered.
struct Body {
  StringAttr source;
  llvm::SmallDenseMap<Hop, Nodes> through;
  llvm::SmallDenseMap<StringAttr, StringAttr> renamed;
  SmallVector<irf::ProbeOp> probes;

  StringAttr newName(StringAttr label) const { return renamed.lookup_or(label, label); }
};

class Inliner {
public:
  Inliner(ModuleOp top, const LabelTables& tables, Budget& budget)
      : top(top), tables(tables), budget(budget), trie(top, tables),
        sources(tables.modules().size()) {
    for (const ModuleTable& table : tables.modules())
      for (Operation* user : table.users)
        if (auto instance = dyn_cast<irf::InstanceOp>(user))
          for (FlatSymbolRefAttr module : instance.getModuleRefs())
            ++sourceOf(*tables.find(module.getAttr())).instances;
    for (const ModuleTable& table : tables.modules()) {
      irf::ModuleOp module = table.op;
      sourceOf(table).isNeeded =
          !module.isPrivate() || sourceOf(table).instances == 0 || trie.isQuoted(table.name);
    }
  }

  FailureOr<std::int64_t> run(ArrayRef<const ModuleTable*> order) {
    for (const ModuleTable* table : order) {
      if (!sourceOf(*table).isNeeded)
        continue;
      if (failed(enterAsHost(table->op, *table, {}, /*isOriginal=*/true)))
        return failure();
      for (; !sites.empty(); sites.pop_front())
        if (failed(expand(sites.front())))
          return failure();
      hosts.clear();
    }
    for (const ModuleTable* table : order)
      if (!sourceOf(*table).isNeeded && !sourceOf(*table).isTaken)
        table->op->erase();
    return inlined;
  }

private:
  Source& sourceOf(const ModuleTable& table) { return sources[tables.indexOf(table)]; }

  LogicalResult expand(Site& site) {
    SmallVector<Attribute> modules(site.instance.getModules().getValue());
    for (auto [module, nodes] : llvm::zip(modules, site.nodes)) {
      const ModuleTable& table = *tables.find(cast<FlatSymbolRefAttr>(module).getAttr());
      Source& source = sourceOf(table);
      if (nodes.empty()) {
        source.isNeeded = true;
        continue;
      }
      PathNode& longest = *nodes.front();
      if (!longest.sharedCopy) {
        bool isLastUse = site.place.isOriginal && source.instances == 1 && !source.isNeeded;
        if (!isLastUse && failed(budget.spend(table.size, site.instance.getLoc())))
          return failure();
        irf::ModuleOp body = isLastUse ? table.op : cast<irf::ModuleOp>(table.op->clone());
        // Later arrivals at a node share one copy, so a tree that doubles is not expanded.
        if ((isLastUse || !longest.isPlaced) && isInlinable(site, table, nodes))
          return inlineAt(site, body, table, isLastUse);
        source.isTaken = isLastUse;
        if (!isLastUse) {
          body.setPrivate();
          symbols().insert(body, table.op->getIterator());
        }
        longest.sharedCopy = body.getSymNameAttr();
        if (failed(enterAsHost(body, table, nodes, isLastUse)))
          return failure();
      }
      module = FlatSymbolRefAttr::get(longest.sharedCopy);
    }
    site.instance.setModulesAttr(ArrayAttr::get(top.getContext(), modules));
    return success();
  }

  bool isInlinable(Site& site, const ModuleTable& table, const Nodes& nodes) {
    return !site.isPinned && !site.instance.getChoice() && !site.instance.getBound() &&
           table.op->getRegion(0).hasOneBlock() && !table.op->hasAttr("no_inline") &&
           site.place.depth + table.depth <= maxInlinedDepth && !trie.root(table).hasBareEnding &&
           llvm::none_of(nodes, [](PathNode* node) { return node->hasBareEnding; });
  }

  LogicalResult inlineAt(Site& site, irf::ModuleOp body, const ModuleTable& table,
                         bool isOriginal) {
    Block& block = body.front();
    auto builder = OpBuilder::atBlockBegin(&block);
    for (auto [port, argument, input] :
         llvm::enumerate(block.getArguments(), site.instance.getInputs())) {
      irf::SymAttr sym = body.getArgumentSym(port);
      argument.replaceAllUsesWith(
          sym ? irf::WireOp::create(builder, argument.getLoc(), sym, input).getResult() : input);
    }
    Operation* output = &block.back();
    builder.setInsertionPoint(output);
    for (OpResult result : site.instance.getOutputs()) {
      irf::SymAttr sym = body.getResultSym(result.getResultNumber());
      Value value = output->getOperand(result.getResultNumber());
      // Without a wire, the uses would move again at each level of a chain of instances.
      if (sym || value.getDefiningOp<irf::InstanceOp>())
        value = irf::WireOp::create(builder, output->getLoc(), sym, value);
      result.replaceAllUsesWith(value);
    }
    output->erase();
    LogicalResult status =
        enter(body, table, site.nodes.front(), {site.place.host, site.place.depth, isOriginal});
    site.instance->getBlock()->getOperations().splice(site.instance->getIterator(),
                                                      block.getOperations());
    site.instance.erase();
    if (!isOriginal)
      body.erase();
    ++inlined;
    return status;
  }

  LogicalResult enterAsHost(irf::ModuleOp module, const ModuleTable& table, const Nodes& nodes,
                            bool isOriginal) {
    Host& host = hosts.emplace_back();
    host.name = module.getSymNameAttr();
    auto reserve = [&](irf::SymAttr sym) {
      for (const irf::Label& label : sym ? sym.getLabels() : ArrayRef<irf::Label>())
        host.labels.insert(label.name);
    };
    for (unsigned port = 0; port < module.getNumArguments(); ++port)
      reserve(module.getArgumentSym(port));
    for (unsigned port = 0; port < module.getNumResults(); ++port)
      reserve(module.getResultSym(port));
    return enter(module, table, nodes, {&host, 0, isOriginal});
  }

  /// Makes the labels in `module` those of the host, and points references at them.
  LogicalResult enter(irf::ModuleOp module, const ModuleTable& table, Nodes nodes, Place place) {
    nodes.push_back(&trie.root(table));
    Body body;
    body.source = table.name;
    std::int64_t repeated = 0;
    for (PathNode* node : nodes) {
      for (auto [hop, child] : node->children)
        body.through[hop].push_back(child);
      if (node->isPlaced)
        repeated += std::ssize(node->children) + std::ssize(node->endings);
    }
    if (failed(budget.spend(repeated, module.getLoc())))
      return failure();
    visit(module.getBody(), body, place);

    auto moved = [&](StringAttr label) {
      return irf::innerRef(place.host->name, label ? body.newName(label) : label);
    };
    for (irf::ProbeOp probe : body.probes)
      probe.setTargetAttr(moved(irf::labelOf(probe.getTarget())));
    for (PathNode* node : nodes) {
      for (auto [op, label] : node->endings)
        retarget(node->isPlaced ? duplicate(op) : op, moved(label));
      node->isPlaced = true;
    }
    return success();
  }

  void visit(Region& region, Body& body, Place place) {
    for (Operation& op : region.getOps()) {
      if (auto wire = dyn_cast<irf::WireOp>(op)) {
        wire.setSymAttr(claim(wire.getSymAttr(), body, *place.host));
      } else if (auto instance = dyn_cast<irf::InstanceOp>(op)) {
        note(instance, body, place);
        instance.setSymAttr(claim(instance.getSymAttr(), body, *place.host));
      } else if (auto probe = dyn_cast<irf::ProbeOp>(op)) {
        body.probes.push_back(probe);
      }
      for (Region& nested : op.getRegions())
        visit(nested, body, {place.host, place.depth + 1, place.isOriginal});
    }
  }

  void note(irf::InstanceOp instance, const Body& body, Place place) {
    StringAttr label = instance.getSym() ? instance.getSymAttr().getLabels()[0].name : nullptr;
    Site& site = sites.emplace_back(Site{instance, place, trie.isPinned(body.source, label)});
    for (FlatSymbolRefAttr module : instance.getModuleRefs())
      site.nodes.push_back(body.through.lookup({label, module.getAttr()}));
  }

  /// A label that the host already has gets a number. Each is renamed once, so names stay short.
  irf::SymAttr claim(irf::SymAttr sym, Body& body, Host& host) {
    if (!sym)
      return sym;
    SmallVector<irf::Label, 2> labels(sym.getLabels());
    for (irf::Label& label : labels) {
      StringAttr old = label.name;
      while (!host.labels.insert(label.name).second)
        label.name = StringAttr::get(top.getContext(), old.getValue() + "_" + Twine(suffix++));
      if (label.name != old)
        body.renamed[old] = label.name;
    }
    return sym.getLabels().equals(labels) ? sym : irf::SymAttr::get(top.getContext(), labels);
  }

  /// Another path that feeds the same watch, or another bind.
  Operation* duplicate(Operation* op) {
    Operation* copy = op->clone();
    if (auto path = dyn_cast<irf::PathOp>(copy)) {
      path.setAliasAttr(path.getWatchName());
      symbols().insert(path);
    } else {
      top.push_back(copy);
    }
    return copy;
  }

  static void retarget(Operation* op, SymbolRefAttr target) {
    if (auto path = dyn_cast<irf::PathOp>(op))
      path.setElementsAttr(ArrayAttr::get(op->getContext(), target));
    else
      cast<irf::BindOp>(op).setTargetAttr(target);
  }

  /// Most inputs add no symbol, and need no table of all their paths.
  SymbolTable& symbols() { return symbolTable ? *symbolTable : symbolTable.emplace(top); }

  ModuleOp top;
  const LabelTables& tables;
  Budget& budget;
  PathTrie trie;
  std::vector<Source> sources;
  std::deque<Host> hosts;
  std::deque<Site> sites;
  std::optional<SymbolTable> symbolTable;
  std::uint64_t suffix = 0;
  std::int64_t inlined = 0;
};

} // namespace

FailureOr<std::int64_t> inlineInstances(ModuleOp top, const LabelTables& tables,
                                        ArrayRef<const ModuleTable*> order, Budget& budget) {
  return Inliner(top, tables, budget).run(order);
}

} // namespace irfarm::compiler
