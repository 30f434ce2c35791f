#include "compiler/deabstract/definitions.h"

#include <numeric>

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// How often one phi is examined for being trivial. A trivial phi that stays is still correct.
constexpr std::uint8_t maxExaminations = 16;

/// Such as "layers.0.bias". Empty if `type` is itself the leaf.
std::string pathTo(Index leaf, Type type, irf::Layouts& layouts) {
  SmallVector<std::string> names;
  while (irf::isAggregate(type)) {
    ArrayRef<Index> starts = layouts.of(type)->firstLeaf;
    std::size_t position = llvm::upper_bound(starts, leaf) - starts.begin() - 1;
    auto structure = dyn_cast<irf::StructType>(type);
    names.push_back(structure ? structure.getNames()[position].str() : std::to_string(position));
    leaf -= starts[position];
    type = irf::fieldTypes(type)[position];
  }
  return llvm::join(names, ".");
}

/// An access to one variable, or a place where it may need a phi.
struct Event {
  Index leaf;
  Index rank;
  Index definition; ///< None for a phi that nothing has asked for.

  /// In the order of the dominator tree. Adding 1 wraps a phi to the start of its node.
  bool operator<(const Event& other) const {
    return std::tuple(leaf, rank, definition + 1) <
           std::tuple(other.leaf, other.rank, other.definition + 1);
  }
};

/// Takes one variable at a time, at a cost that follows its accesses and phis, and not the graph.
class Solver {
public:
  Solver(const Accesses& accesses, irf::Layouts& layouts, Definitions& result)
      : accesses(accesses), layouts(layouts), result(result),
        tree(accesses.nodes.size(), accesses.arcs), frontiers(tree, accesses.arcs),
        order(componentOrder(accesses.nodes.size(), accesses.arcs)) {}

  LogicalResult run() {
    std::size_t count = accesses.list.size();
    result.firstPhi = count;
    result.sameAs.resize(count);
    std::iota(result.sameAs.begin(), result.sameAs.end(), 0);
    result.values.resize(count);
    result.incoming = Groups(accesses.nodes.size(), accesses.arcs.size(),
                             [&](Index arc) { return accesses.arcs[arc].to; });
    for (auto [index, access] : llvm::enumerate(accesses.list)) {
      if (access.source != noIndex && accesses.isPromoted(accesses.list[access.source]))
        result.sameAs[index] = access.source;
      else if (access.kind == Access::Store)
        result.values[index] = access.op->getOperand(0);
    }

    Groups bySlot(accesses.slots.size(), count, [&](Index at) { return accesses.list[at].slot; });
    for (auto [index, slot] : llvm::enumerate(accesses.slots))
      if (!slot.escapes)
        addVariables(bySlot[index]);
    Groups byRoot(accesses.nodes.size(), starts.size() - 1,
                  [&](Index at) { return allEvents[starts[at]].rank; });
    for (Index next : byRoot.all()) {
      variable = next;
      events.assign(ArrayRef(allEvents).slice(starts[next], starts[next + 1] - starts[next]));
      placePhis();
      if (failed(connectLoads()))
        return failure();
    }
    removeTrivialPhis();
    return success();
  }

private:
  Index rankOf(Index definition) const {
    const Phi* phi = result.phi(definition);
    return tree.rank[phi ? phi->node : accesses.list[definition].node];
  }

  bool is(Index definition, Access::Kind kind) const {
    return definition < result.firstPhi && accesses.list[definition].kind == kind;
  }

  /// `own` starts with the declaration. A leaf that nothing loads costs nothing more.
  void addVariables(ArrayRef<Index> own) {
    slotEvents.clear();
    loaded.clear();
    for (Index at : own)
      if (is(at, Access::Load))
        loaded.push_back(accesses.list[at].leaf);
    llvm::sort(loaded);
    loaded.erase(llvm::unique(loaded), loaded.end());
    for (Index at : own) {
      const Access& access = accesses.list[at];
      Index end = access.leaf + 1;
      if (access.kind == Access::Declare)
        end = noIndex;
      if (access.kind == Access::Destroy)
        end = access.leaf + layouts.of(irf::contentOf(access.op->getOperand(0)))->leaves;
      for (auto* leaf = llvm::lower_bound(loaded, access.leaf); leaf != loaded.end() && *leaf < end;
           ++leaf)
        slotEvents.push_back({*leaf, rankOf(at), at});
    }
    llvm::sort(slotEvents);
    for (ArrayRef<Event> rest = slotEvents; !rest.empty();) {
      ArrayRef<Event> all =
          rest.take_while([&](Event event) { return event.leaf == rest[0].leaf; });
      rest = rest.drop_front(all.size());
      addVariable(belowRoot(all));
    }
  }

  /// The root is the deepest write that dominates every load. It hides all that is not below it.
  ArrayRef<Event> belowRoot(ArrayRef<Event> all) const {
    auto isLoad = [&](Event event) { return is(event.definition, Access::Load); };
    Index last = llvm::find_if(llvm::reverse(all), isLoad)->rank;
    const Event* root = std::prev(llvm::find_if(all, isLoad));
    while (!tree.dominates(root->rank, last))
      --root;
    return ArrayRef(root, all.end()).take_while([&](Event event) {
      return tree.dominates(root->rank, event.rank);
    });
  }

  /// For a store of what was loaded from the same variable, that load.
  const Access* writtenBack(Event event) const {
    const Access& store = accesses.list[event.definition];
    if (store.source == noIndex)
      return nullptr;
    const Access& load = accesses.list[store.source];
    return load.slot == store.slot && load.leaf == store.leaf ? &load : nullptr;
  }

  /// Leaves out stores that plainly change nothing, since each of their phis costs all its arcs.
  void addVariable(ArrayRef<Event> own) {
    bool isConstant = llvm::all_of(own.drop_front(), [&](Event event) {
      return is(event.definition, Access::Load) || writtenBack(event);
    });
    const Access* lastWrite = &accesses.list[own[0].definition];
    for (Event event : own) {
      const Access& access = accesses.list[event.definition];
      if (const Access* load = writtenBack(event))
        if (isConstant ||
            (load->node == access.node && (lastWrite->node != access.node || lastWrite < load)))
          continue;
      if (access.kind != Access::Load)
        lastWrite = &access;
      allEvents.push_back(event);
    }
    starts.push_back(allEvents.size());
  }

  void placePhis() {
    ranks.clear();
    bool crossesNodes = false;
    Index lastLoad = 0;
    for (Event event : events) {
      if (is(event.definition, Access::Load))
        lastLoad = std::max(lastLoad, order[tree.node[event.rank]]);
      if (!ranks.empty() && ranks.back() == event.rank)
        continue;
      if (is(event.definition, Access::Load))
        crossesNodes = true;
      else
        ranks.push_back(event.rank);
    }
    if (!crossesNodes)
      return;
    // No path leads from a later component to a load.
    frontiers.iterate(events[0].rank, ranks,
                      [&](Index rank) { return order[tree.node[rank]] <= lastLoad; });
    for (Index rank : ranks)
      events.push_back({events[0].leaf, rank, noIndex});
    llvm::sort(events);
  }

  /// Sweeps the events down the dominator tree, and then gives inputs to just the phis that loads
  /// reach: a dead phi in a node with many arcs must not cost that many.
  LogicalResult connectLoads() {
    timeline.clear();
    reads.clear();
    open.assign({0});
    auto closeBefore = [&](Index rank) {
      while (open.size() > 1 && tree.end[events[open.back()].rank] <= rank) {
        Index end = tree.end[events[open.pop_back_val()].rank];
        timeline.emplace_back(end, open.back());
      }
    };
    for (auto [at, event] : llvm::enumerate(events)) {
      closeBefore(event.rank);
      if (is(event.definition, Access::Load)) {
        reads.emplace_back(event.definition, open.back());
      } else {
        open.push_back(at);
        timeline.emplace_back(event.rank, at);
      }
    }
    closeBefore(noIndex);

    for (auto [load, event] : reads) {
      std::size_t next = result.phis.size();
      Index definition = demand(events[event], load);
      result.sameAs[load] = definition;
      if (isUninitialised(definition))
        return reportUninitialised(load, definition, "");
      for (; next < result.phis.size(); ++next)
        if (failed(fillInputs(next, load)))
          return failure();
    }
    return success();
  }

  Index demand(Event& event, Index load) {
    if (event.definition == noIndex) {
      const Access& access = accesses.list[load];
      event.definition = result.sameAs.size();
      result.sameAs.push_back(event.definition);
      result.values.emplace_back();
      result.phis.push_back(
          {tree.node[event.rank], variable, 0, 0, access.op->getResult(0).getType()});
    }
    return event.definition;
  }

  LogicalResult fillInputs(std::size_t phi, Index load) {
    result.phis[phi].firstInput = result.inputs.size();
    for (Index arc : result.incoming[result.phis[phi].node]) {
      if (!accesses.senders[arc])
        continue;
      auto* after = llvm::upper_bound(
          timeline, std::pair(tree.rank[accesses.arcs[arc].from], noIndex), llvm::less_first());
      Index input = demand(events[std::prev(after)->second], load);
      // Upstream allows this of a memref, and its value is then arbitrary.
      if (isUninitialised(input) && isa<irf::LoadOp>(accesses.list[load].op))
        return reportUninitialised(load, input, " on some path");
      result.inputs.push_back(input);
      ++result.phis[phi].inputCount;
    }
    return success();
  }

  bool isUninitialised(Index definition) const {
    return is(definition, Access::Declare) || is(definition, Access::Destroy);
  }

  LogicalResult reportUninitialised(Index load, Index cause, StringRef when) {
    const Access& access = accesses.list[load];
    Operation* slot = accesses.slots[access.slot].op;
    InFlightDiagnostic error = emitError(access.op->getLoc()) << "this reads ";
    if (isa<irf::SlotOp>(slot) && irf::isAggregate(irf::contentOf(slot->getResult(0))))
      error << "field '" << pathTo(access.leaf, irf::contentOf(slot->getResult(0)), layouts) << "'";
    else
      error << "a slot";
    error << ", which is uninitialised" << when;
    error.attachNote(slot->getLoc()) << "the slot is declared here";
    if (is(cause, Access::Destroy))
      error.attachNote(accesses.list[cause].op->getLoc()) << "it is destroyed here";
    return error;
  }

  /// Such phis come from stores of the value that is already there, as when a whole struct is
  /// written back. A phi that has two different inputs waits for either to be removed.
  void removeTrivialPhis() {
    std::size_t count = result.phis.size();
    std::vector<Index> queue(count);
    std::iota(queue.rbegin(), queue.rend(), result.firstPhi);
    std::vector<std::uint8_t> examinations(count);
    std::vector<bool> isQueued(count, true);
    std::vector<Index> firstWaiter(count, noIndex);
    std::vector<std::pair<Index, Index>> waiters; // A phi, and the next entry of its list.
    for (std::size_t next = 0; next < queue.size(); ++next) {
      Index phi = queue[next];
      Index own = phi - result.firstPhi;
      auto [first, second] = twoInputs(phi);
      if (second == noIndex && (!accesses.nodes[result.phis[own].node].isOutside ||
                                tree.dominates(rankOf(first), rankOf(phi)))) {
        result.sameAs[phi] = first;
        for (Index entry = firstWaiter[own]; entry != noIndex; entry = waiters[entry].second)
          if (Index waiter = waiters[entry].first; !isQueued[waiter - result.firstPhi]) {
            isQueued[waiter - result.firstPhi] = true;
            queue.push_back(waiter);
          }
      } else if (++examinations[own] < maxExaminations) {
        isQueued[own] = false;
        for (Index input : {first, second})
          if (input != noIndex && result.phi(input))
            waiters.emplace_back(
                phi, std::exchange(firstWaiter[input - result.firstPhi], waiters.size()));
      }
    }
  }

  /// The first two different inputs that are not the phi itself.
  std::pair<Index, Index> twoInputs(Index phi) {
    Index first = noIndex;
    for (Index input : result.inputsOf(*result.phi(phi))) {
      input = result.resolve(input);
      if (input == phi || input == first)
        continue;
      if (first == noIndex)
        first = input;
      else if (!result.values[input] || result.values[input] != result.values[first])
        return {first, input};
    }
    return {first, noIndex};
  }

  const Accesses& accesses;
  irf::Layouts& layouts;
  Definitions& result;
  DominatorTree tree;
  Frontiers frontiers;
  std::vector<Index> order;           ///< By node; see componentOrder.
  std::vector<Event> allEvents;       ///< Those of each variable in turn, starting with its root.
  std::vector<std::size_t> starts{0}; ///< By variable, in `allEvents`.
  Index variable = 0;

  // Scratch space, kept from one variable to the next.
  SmallVector<Index> loaded;
  SmallVector<Event> slotEvents;
  SmallVector<Event> events;
  SmallVector<Index> ranks;
  SmallVector<Index> open;                       ///< The events that dominate the sweep's place.
  SmallVector<std::pair<Index, Index>> timeline; ///< From this rank on, nodes end with this event.
  SmallVector<std::pair<Index, Index>> reads;    ///< A load, and the event that it reads.
};

} // namespace

Index Definitions::resolve(Index definition) {
  for (; sameAs[definition] != definition; definition = sameAs[definition])
    sameAs[definition] = sameAs[sameAs[definition]];
  return definition;
}

FailureOr<Definitions> findDefinitions(const Accesses& accesses, irf::Layouts& layouts) {
  Definitions definitions;
  if (failed(Solver(accesses, layouts, definitions).run()))
    return failure();
  return definitions;
}

} // namespace irfarm::compiler
