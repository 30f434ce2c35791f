#include "compiler/schedule/plan.h"

#include "compiler/schedule/block_problem.h"
#include "compiler/schedule/call_order.h"
#include "compiler/schedule/core/solver.h"
#include "compiler/schedule/legacy_loops.h"

namespace irfarm::compiler::schedule {
namespace {

static_assert(resourceCount == resourceNames.size());

/// How many slots an inner block or a callee may use. It is scheduled first, so it can take slots
/// that the code around it turns out to need. `Unmoved` keeps the input order, of any block.
enum class Appetite : std::uint8_t { All, AsInput, Least, Unmoved };

/// The first place where a block's input order exceeds a limit.
struct Overflow {
  mlir::Operation* op;
  unsigned resource;
  std::int32_t inFlight;
  bool isRecursive;
};

struct Attempt {
  Plan plan;
  std::optional<Overflow> failure;
  bool gaveUpSpeed = false; ///< For memory, in some block.
  bool tookMoreSlots = false;
  std::vector<std::uint32_t> crowded; ///< Nests at which their block's input order overflowed.
  std::vector<std::uint32_t> stuck;   ///< All nests of the blocks that have no valid order.
};

/// Adds what is the same for parts that run in turn and for alternatives.
void merge(Summary& whole, const Summary& part) {
  Slots most;
  most.fill(maxOverlap + 1);
  whole.peakBytes = std::max(whole.peakBytes, part.peakBytes);
  whole.scratch = std::max(whole.scratch, part.scratch);
  whole.peak = whole.peak.max(part.peak);
  whole.dones = (whole.dones + part.dones).min(most);
  whole.exclusive = whole.exclusive.max(part.exclusive);
  whole.effect = std::max(whole.effect, part.effect);
}

void append(Summary& whole, const Summary& part, std::int64_t repeats) {
  merge(whole, part);
  whole.cycles = plus(whole.cycles, times(part.cycles, repeats));
  whole.exposed = plus(whole.exposed, times(part.exposed, repeats));
}

/// Schedules every block once, from the inside out.
class Planner {
public:
  Planner(const Program& program, const Options& options, llvm::ArrayRef<Appetite> appetites,
          Bytes workingLimit)
      : program(program), options(options), appetites(appetites), workingLimit(workingLimit),
        isLegacy(options.legacy.contains("scheduler")), nests(program.nests.size()),
        functions(program.functions.size()), builder(program, nests) {
    for (auto [resource, name] : llvm::enumerate(resourceNames)) {
      limits[resource] = static_cast<std::int32_t>(options.schedule.limitOf(name));
      problem.isShared[resource] = options.schedule.sharedBandwidth.contains(std::string(name));
    }
  }

  Attempt run() {
    Plan& plan = attempt.plan;
    plan.orders.resize(program.items.size());
    for (llvm::ArrayRef<std::uint32_t> group : calleesFirst(program))
      planGroup(group);
    for (auto [function, summary] : llvm::zip(program.functions, functions)) {
      plan.peakBytes = std::max(plan.peakBytes, summary.peakBytes);
      if (function.isPublic || !function.isCalled) {
        plan.makespan = plus(plan.makespan, summary.cycles);
        plan.exposed = plus(plan.exposed, summary.exposed);
      }
    }
    return std::move(attempt);
  }

private:
  void planGroup(llvm::ArrayRef<std::uint32_t> group) {
    // What a call within the group looks like. Its time is unknown, and counts as none.
    Summary recursive{.effect = Effect::Guard};
    for (std::uint32_t member : group) {
      recursive.exclusive = recursive.exclusive.max(program.functions[member].resources);
      for (std::uint32_t callee : program.functions[member].callees)
        recursive.exclusive = recursive.exclusive.max(functions[callee].peak);
    }
    for (std::uint32_t member : group)
      functions[member] = recursive;
    llvm::SmallVector<Summary, 1> summaries;
    Summary all;
    for (std::uint32_t member : group) {
      const Program::Function& function = program.functions[member];
      merge(all, summaries.emplace_back(planRegion(function.blocks, !function.isCalled)));
    }
    all.exclusive = {};
    for (auto [member, summary] : llvm::zip(group, summaries)) {
      functions[member] = all;
      functions[member].cycles = summary.cycles;
      functions[member].exposed = summary.exposed;
    }
  }

  /// Each block of a region counts once.
  Summary planRegion(Run blocks, bool isOutermost) {
    Summary whole;
    for (const Program::Block& block : blocks.of(program.blocks)) {
      for (const Program::Item& item : block.items.of(program.items))
        if (item.nest != none)
          nests[item.nest] = planNest(program.nests[item.nest]);
      append(whole, planBlock(block, isOutermost), 1);
    }
    return whole;
  }

  Summary planNest(const Program::Nest& nest) {
    using Kind = Program::Nest::Kind;
    Summary whole;
    if (nest.kind == Kind::Call)
      whole = nest.callee == none ? Summary{.effect = Effect::Guard} : functions[nest.callee];
    for (Run region : nest.regions) {
      Summary part = planRegion(region, false);
      if (nest.kind == Kind::Loop) {
        append(whole, part, nest.trips);
        continue;
      }
      merge(whole, part);
      if (part.cycles > whole.cycles) {
        whole.cycles = part.cycles;
        whole.exposed = part.exposed;
      }
    }
    whole.peak = whole.peak.max(nest.in).max(nest.out);
    return whole;
  }

  void load(const Program::Block& block, bool sparesCopies) {
    builder.build(block, sparesCopies, problem);
    solver.orderForMemory(problem, solution);
  }

  Summary planBlock(const Program::Block& block, bool isOutermost) {
    problem.limits = limits;
    load(block, true);
    auto isAsync = [](const Node& node) { return node.demand != none; };
    if (options.scheduling && llvm::any_of(problem.nodes, isAsync))
      reorder(block, isOutermost);
    llvm::copy(solution.order, attempt.plan.orders.begin() + block.items.first);
    return summarize(block);
  }

  void reorder(const Program::Block& block, bool isOutermost) {
    Appetite appetite = appetites[&block - program.blocks.data()];
    Slots before = peakHeld(block);
    if (!peakSlots(problem, solution.order).within(limits) &&
        (appetite == Appetite::Unmoved || !repair(block))) {
      if (!attempt.failure)
        attempt.failure = findOverflow(block);
      for (const Program::Item& item : block.items.of(program.items))
        if (item.nest != none)
          attempt.stuck.push_back(item.nest);
      return;
    }
    if (appetite == Appetite::Unmoved)
      return;
    if (!isOutermost && appetite != Appetite::All)
      lowerLimits(block, appetite);
    if (isLegacy && !(useLegacyLoopDemands(program, block, nests, problem) &&
                      solver.repair(problem, workingLimit, solution)))
      return;
    // An inner block's memory adds to its parent's, so a rerun must really lower it.
    auto accepted = isOutermost ? static_cast<Bytes>(options.schedule.memoryLimit) : workingLimit;
    attempt.gaveUpSpeed |= solver.improve(problem, {accepted, workingLimit}, solution);
    attempt.tookMoreSlots |= !isOutermost && !peakHeld(block).within(before);
  }

  bool repair(const Program::Block& block) {
    forEachHeld(block, [&](const Program::Item& item, const Slots& held) {
      if (item.nest != none && !held.within(limits))
        attempt.crowded.push_back(item.nest);
    });
    if (solver.repair(problem, workingLimit, solution))
      return true;
    // A copy of a tensor is better than no schedule.
    load(block, false);
    return solver.repair(problem, workingLimit, solution);
  }

  void lowerLimits(const Program::Block& block, Appetite appetite) {
    Slots lowered;
    lowered.fill(1);
    lowered = lowered.max(peakHeld(block));
    if (appetite == Appetite::Least)
      for (std::int32_t& limit : lowered)
        for (std::int32_t tooFew = 0; tooFew + 1 < limit;) {
          std::int32_t enough = std::exchange(limit, (tooFew + limit) / 2);
          builder.setLimits(lowered, problem);
          if (!solver.repair(problem, workingLimit, solution))
            tooFew = std::exchange(limit, enough);
        }
    builder.setLimits(lowered, problem);
  }

  /// What is really in flight. The problem's own peak counts a recursive call as the whole limit.
  Slots peakHeld(const Program::Block& block) const {
    Slots peak;
    forEachHeld(block, [&](const Program::Item&, const Slots& held) { peak = peak.max(held); });
    return peak;
  }

  /// Calls `visit` with each item in the solution's order, and the slots held while it runs.
  void forEachHeld(const Program::Block& block, auto visit) const {
    Slots held = block.entry;
    for (NodeId node : solution.order) {
      const Program::Item& item = program.items[block.items.first + node];
      if (item.nest != none) {
        const Program::Nest& nest = program.nests[item.nest];
        visit(item, held - nest.in + nests[item.nest].peak);
        held = held - nest.in + nest.out;
        continue;
      }
      held[item.resource] += item.role == Role::Start ? 1 : 0;
      visit(item, held);
      held[item.resource] -= item.role == Role::Done ? 1 : 0;
    }
  }

  Overflow findOverflow(const Program::Block& block) const {
    std::optional<Overflow> first;
    forEachHeld(block, [&](const Program::Item& item, const Slots& held) {
      for (unsigned resource = 0; resource < resourceCount && !first; ++resource) {
        const Summary* inside = item.nest == none ? nullptr : &nests[item.nest];
        bool isRecursive =
            inside && inside->exclusive[resource] > 0 && held[resource] > inside->peak[resource];
        if (isRecursive || held[resource] > limits[resource])
          first = Overflow{item.op, resource, held[resource], isRecursive};
      }
    });
    return *first;
  }

  Summary summarize(const Program::Block& block) const {
    Summary whole{.cycles = solution.makespan,
                  .peakBytes = solution.peakBytes,
                  .scratch = solution.peakBytes - problem.arguments};
    Cycles work = 0;
    for (const Node& node : problem.nodes)
      work = plus(work, node.cost);
    whole.exposed = solution.makespan - work;
    forEachHeld(block, [&](const Program::Item& item, const Slots& held) {
      if (item.nest != none) {
        merge(whole, nests[item.nest]);
        whole.exposed = plus(whole.exposed, nests[item.nest].exposed);
      }
      whole.peak = whole.peak.max(held);
      whole.dones[item.resource] += item.role == Role::Done ? 1 : 0;
      whole.effect = std::max(whole.effect, item.effect);
    });
    // A block without a valid order must not make all those around it overflow too.
    whole.peak = whole.peak.min(limits);
    return whole;
  }

  const Program& program;
  const Options& options;
  llvm::ArrayRef<Appetite> appetites; ///< Of each block.
  Bytes workingLimit;
  bool isLegacy;
  Slots limits;
  std::vector<Summary> nests;
  std::vector<Summary> functions;
  ProblemBuilder builder;
  Solver solver;
  Problem problem;
  Solution solution;
  Attempt attempt;
};

void report(const Overflow& overflow, const Options& options) {
  std::string name(resourceNames[overflow.resource]);
  mlir::InFlightDiagnostic error = mlir::emitError(overflow.op->getLoc());
  error << "found no order that keeps " << name << " within its overlap limit of "
        << options.schedule.limitOf(name) << ": ";
  if (overflow.isRecursive)
    error << "a transfer is in flight across this recursive call";
  else
    error << overflow.inFlight << " transfers are in flight here";
}

/// Plans the module several times, and keeps the best plan.
class Search {
public:
  Search(const Program& program, const Options& options)
      : program(program), options(options), limit(static_cast<Bytes>(options.schedule.memoryLimit)),
        working(limit) {}

  mlir::FailureOr<Plan> run() {
    for (unsigned run = 0;; ++run) {
      shareSlots();
      if (!best || run == options.schedule.reruns || (excess(*best) == 0 && !last.gaveUpSpeed))
        break;
      working = std::max<Bytes>(1, working / 10 * 9 + working % 10 * 9 / 10);
    }
    std::optional<Overflow> failure = last.failure;
    // Inner blocks choose first, so their slots and memory can make the whole worse than its input.
    if (options.scheduling && (!best || wasCrowded || excess(*best) > 0))
      planAll(Appetite::Unmoved);
    if (best)
      return std::move(*best);
    report(*failure, options);
    return mlir::failure();
  }

private:
  Bytes excess(const Plan& plan) const {
    return limit == 0 ? 0 : std::max<Bytes>(0, plan.peakBytes - limit);
  }

  void plan() {
    last = Planner(program, options, appetites, working).run();
    wasCrowded |= last.tookMoreSlots && !last.crowded.empty();
    if (!last.failure && (!best || std::pair(excess(last.plan), last.plan.makespan) <
                                       std::pair(excess(*best), best->makespan)))
      best = std::move(last.plan);
  }

  void planAll(Appetite appetite) {
    appetites.assign(program.blocks.size(), appetite);
    plan();
  }

  /// Takes slots from inner blocks where they are in the way, and from all only if that fails.
  void shareSlots() {
    planAll(Appetite::All);
    // Room made in one block can let it crowd the next one out.
    for (unsigned round = 0; round < 2; ++round)
      if (last.tookMoreSlots && lower(last.crowded, Appetite::AsInput))
        plan();
    if (lower(last.stuck, Appetite::Least))
      plan();
    for (Appetite appetite : {Appetite::AsInput, Appetite::Least})
      if (last.failure)
        planAll(appetite);
  }

  /// Lowers every block and callee under the nests. Returns whether any was higher.
  bool lower(std::vector<std::uint32_t> nests, Appetite appetite) {
    bool hasChanged = false;
    auto visit = [&](Run region) {
      if (region.count == 0 || appetites[region.first] >= appetite)
        return;
      hasChanged = true;
      std::fill_n(appetites.begin() + region.first, region.count, appetite);
      for (const Program::Block& block : region.of(program.blocks))
        for (const Program::Item& item : block.items.of(program.items))
          if (item.nest != none)
            nests.push_back(item.nest);
    };
    while (!nests.empty()) {
      const Program::Nest& nest = program.nests[nests.back()];
      nests.pop_back();
      llvm::for_each(nest.regions, visit);
      if (nest.callee != none)
        visit(program.functions[nest.callee].blocks);
    }
    return hasChanged;
  }

  const Program& program;
  const Options& options;
  Bytes limit;
  Bytes working;
  std::vector<Appetite> appetites;
  Attempt last;
  std::optional<Plan> best;
  bool wasCrowded = false;
};

} // namespace

mlir::FailureOr<Plan> planProgram(const Program& program, const Options& options) {
  return Search(program, options).run();
}

} // namespace irfarm::compiler::schedule
