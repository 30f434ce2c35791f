#include "compiler/schedule/block_problem.h"

#include "compiler/schedule/core/tuning.h"

namespace irfarm::compiler::schedule {

void ProblemBuilder::addEdge(NodeId from, NodeId to, Problem& problem) {
  if (from != none && from != to && std::exchange(lastSuccessor[from], to) != to)
    problem.predecessors.add(from);
}

void ProblemBuilder::addRead(NodeId id, std::uint32_t value, Problem& problem) {
  const Program::Value& model = values[value];
  NodeId previous = std::exchange(lastReader[value], id);
  if (previous == id || model.bytes == 0)
    return;
  if (previous == none)
    (model.producer == none ? problem.arguments : problem.nodes[model.producer].results) +=
        model.bytes;
  problem.reads.add(value);
  if (sparesCopies) {
    readers.push_back({id, newestRead[value]});
    newestRead[value] = readers.size() - 1;
  }
}

void ProblemBuilder::addUses(NodeId id, std::span<const Program::Use> uses, Problem& problem) {
  Node& node = problem.nodes[id];
  for (Program::Use use : uses) {
    NodeId producer = values[use.value].producer;
    addEdge(producer, id, problem);
    if (use.updates) {
      for (std::uint32_t read = newestRead[use.value]; read != none; read = readers[read].previous)
        addEdge(readers[read].node, id, problem);
      newestRead[use.value] = none;
    }
    addRead(id, use.value, problem);
    if (node.role == Role::Start)
      sources[id] = use.value;
    if (!values[use.value].isToken || producer == none)
      continue;
    problem.nodes[producer].partner = id;
    if (node.role == Role::Done) {
      node.partner = producer;
      // A transfer reads its source until it is done.
      if (sources[producer] != none)
        addRead(id, sources[producer], problem);
    }
  }
}

void ProblemBuilder::build(const Program::Block& block, bool spares, Problem& problem) {
  std::span<const Program::Item> items = block.items.of(program.items);
  std::span<const Program::Use> uses = block.uses.of(program.uses);
  values = block.values.of(program.values);
  sparesCopies = spares;
  lastSuccessor.assign(items.size(), none);
  sources.assign(items.size(), none);
  lastReader.assign(values.size(), none);
  newestRead.assign(values.size(), none);
  readers.clear();
  recursions.clear();
  problem.clear();
  problem.entry = block.entry;
  problem.nodes.resize(items.size());
  problem.buffers.reserve(values.size());
  for (const Program::Value& value : values)
    problem.buffers.push_back(value.bytes);

  NodeId lastOrdered = none;
  NodeId lastGuard = none;
  for (NodeId id = 0; id < items.size(); ++id) {
    const Program::Item& item = items[id];
    Node& node = problem.nodes[id];
    Effect effect = item.effect;
    node.role = item.role;
    node.resource = item.resource;
    node.scratch = item.scratch;
    if (item.role != Role::Work) {
      node.cost = tuning::issueCost;
      node.latency = item.time;
      node.demand = Problem::demandOf(item.role, item.resource);
    } else if (item.nest == none) {
      node.cost = item.time;
    } else {
      const Program::Nest& nest = program.nests[item.nest];
      const Summary& inside = nests[item.nest];
      effect = inside.effect;
      node.cost = inside.cycles;
      node.scratch = plus(node.scratch, inside.scratch);
      if (inside.exclusive.any())
        recursions.emplace_back(problem.demands.size(), &inside);
      if (inside.exclusive.any() || inside.peak.any()) {
        node.demand = problem.demands.size();
        problem.demands.push_back({nest.in, nest.out, inside.peak});
      }
    }
    node.isAnchor = effect >= Effect::Ordered || item.role != Role::Work || item.nest != none;

    addUses(id, uses.first(item.useCount), problem);
    uses = uses.subspan(item.useCount);
    if (effect == Effect::Guarded)
      addEdge(lastGuard, id, problem);
    if (effect >= Effect::Ordered)
      addEdge(std::exchange(lastOrdered, id), id, problem);
    if (effect == Effect::Guard)
      lastGuard = id;

    if (id + 1 == items.size()) {
      for (NodeId earlier = 0; earlier <= id; ++earlier)
        if (lastSuccessor[earlier] == none) {
          problem.nodes[earlier].isAnchor = true;
          addEdge(earlier, id, problem);
        }
      for (std::uint32_t value = 0; value < values.size(); ++value)
        if (values[value].escapes)
          addRead(id, value, problem);
    }
    problem.predecessors.close();
    problem.reads.close();
  }
  problem.successors.invert(problem.predecessors);
  setLimits(problem.limits, problem);
}

void ProblemBuilder::setLimits(const Slots& limits, Problem& problem) const {
  problem.limits = limits;
  for (auto [demand, inside] : recursions)
    for (unsigned resource = 0; resource < resourceCount; ++resource)
      if (inside->exclusive[resource] > 0)
        problem.demands[demand].peak[resource] = std::max(inside->peak[resource], limits[resource]);
}

} // namespace irfarm::compiler::schedule
