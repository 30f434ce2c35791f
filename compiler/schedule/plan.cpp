#include "compiler/schedule/plan.h"

#include "compiler/schedule/block_problem.h"
#include "compiler/schedule/call_order.h"
#include "compiler/schedule/core/solver.h"
#include "compiler/schedule/legacy_loops.h"

namespace irfarm::compiler::schedule {
namespace {

static_assert(resourceCount == resourceNames.size());

/// How many slots an inner block or a callee may use. It is scheduled first, so it can take slots
/// that the code around it turns out to need.
enum class Appetite : std::uint8_t { All, AsInput, Least };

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
  bool wasRepaired = false;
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
  Planner(const Program& program, const Options& options, Appetite appetite, Bytes workingLimit)
      : program(program), options(options), appetite(appetite), workingLimit(workingLimit),
        isLegacy(options.legacy.contains("scheduler")), nests(program.nests.size()),
        functions(program.functions.size()), builder(program, nests) {
    for (auto [resource, name] : llvm::enumerate(resourceNames)) {
      auto given = options.schedule.overlapLimits.find(std::string(name));
      limits[resource] = given == options.schedule.overlapLimits.end()
                             ? 1
                             : static_cast<std::int32_t>(given->second);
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
    if (options.scheduling && !attempt.failure && llvm::any_of(problem.nodes, isAsync))
      reorder(block, isOutermost);
    llvm::copy(solution.order, attempt.plan.orders.begin() + block.items.first);
    return summarize(block);
  }

  void reorder(const Program::Block& block, bool isOutermost) {
    Slots before = peakSlots(problem, solution.order);
    if (!before.within(limits)) {
      attempt.wasRepaired = true;
      if (!solver.repair(problem, workingLimit, solution)) {
        // A copy of a tensor is better than no schedule.
        load(block, false);
        if (!solver.repair(problem, workingLimit, solution)) {
          attempt.failure = findOverflow(block);
          return;
        }
      }
    }
    if (!isOutermost && appetite != Appetite::All)
      lowerLimits();
    if (isLegacy && !(useLegacyLoopDemands(program, block, nests, problem) &&
                      solver.repair(problem, workingLimit, solution)))
      return;
    // An inner block's memory adds to its parent's, so a rerun must really lower it.
    auto accepted = isOutermost ? static_cast<Bytes>(options.schedule.memoryLimit) : workingLimit;
    attempt.gaveUpSpeed |= solver.improve(problem, {accepted, workingLimit}, solution);
    attempt.tookMoreSlots |= !isOutermost && !peakSlots(problem, solution.order).within(before);
  }

  void lowerLimits() {
    Slots least;
    least.fill(1);
    problem.limits = peakSlots(problem, solution.order).max(least);
    if (appetite != Appetite::Least)
      return;
    for (std::int32_t& limit : problem.limits)
      for (std::int32_t tooFew = 0; tooFew + 1 < limit;) {
        std::int32_t enough = std::exchange(limit, (tooFew + limit) / 2);
        if (!solver.repair(problem, workingLimit, solution))
          tooFew = std::exchange(limit, enough);
      }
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
    return whole;
  }

  const Program& program;
  const Options& options;
  Appetite appetite;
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
  auto given = options.schedule.overlapLimits.find(name);
  mlir::InFlightDiagnostic error = mlir::emitError(overflow.op->getLoc());
  error << "found no order that keeps " << name << " within its overlap limit of "
        << (given == options.schedule.overlapLimits.end() ? 1 : given->second) << ": ";
  if (overflow.isRecursive)
    error << "a transfer is in flight across this recursive call";
  else
    error << overflow.inFlight << " transfers are in flight here";
}

} // namespace

mlir::FailureOr<Plan> planProgram(const Program& program, const Options& options) {
  auto limit = static_cast<Bytes>(options.schedule.memoryLimit);
  auto excess = [&](const Plan& plan) {
    return limit == 0 ? 0 : std::max<Bytes>(0, plan.peakBytes - limit);
  };
  std::optional<Plan> best;
  Bytes working = limit;
  for (unsigned run = 0;; ++run) {
    Attempt attempt;
    for (Appetite appetite : {Appetite::All, Appetite::AsInput, Appetite::Least}) {
      attempt = Planner(program, options, appetite, working).run();
      Plan& plan = attempt.plan;
      if (attempt.failure)
        continue;
      if (!best ||
          std::pair(excess(plan), plan.makespan) < std::pair(excess(*best), best->makespan))
        best = std::move(plan);
      // Only slots taken by an inner block can make a valid input order invalid.
      if (appetite != Appetite::All || !attempt.tookMoreSlots || !attempt.wasRepaired)
        break;
    }
    if (!best) {
      report(*attempt.failure, options);
      return mlir::failure();
    }
    if (run == options.schedule.reruns || (excess(*best) == 0 && !attempt.gaveUpSpeed))
      return std::move(*best);
    working = std::max<Bytes>(1, working / 10 * 9 + working % 10 * 9 / 10);
  }
}

} // namespace irfarm::compiler::schedule
