#include "harness/define/generate/reference/lanes.h"

namespace irfarm::generate {
namespace {

using Value = LaneProgram::Value;
using Op = LaneProgram::Op;

enum class Flow { Straight, Diamond, If, For, While };

/// The type `!w0` is the tensor. Each `!wN` wraps the one before as field 0, and `!sN` is its slot.
class Variables {
public:
  Variables(const Shard& shard, LaneProgram& program)
      : shard(shard), program(program), flow(shard.choices.at("flow")),
        depth(shard.numbers.at("depth")), fields(shard.numbers.at("fields")),
        markers(shard.numbers.at("markers")), updates(shard.numbers.at("updates")),
        nesting(shard.numbers.at("nesting")) {}

  Value run() {
    printTypes();
    printPrologue();
    for (std::uint64_t variable = 0; variable < shard.size; ++variable)
      program.print("  %s{0} = irf.slot : !s{1}\n  irf.store %init{1}, %s{0} : !s{1}\n", variable,
                    depth);
    for (std::uint64_t variable = 0; variable < shard.size; ++variable)
      evolve(variable);
    // Reading every variable last keeps each one live across the whole function.
    Value sum = program.y;
    for (std::uint64_t variable = 0; variable < shard.size; ++variable)
      sum = program.combine(sum, read(variable));
    program.print("  return %v{} : !w0\n}}\n", sum.id);
    return sum;
  }

private:
  void printTypes() {
    program.print("!w0 = {}\n!s0 = !irf.slot<!w0>\n", LaneProgram::type);
    for (std::uint64_t level = 1; level <= depth; ++level) {
      const bool isStruct = level % 2 == 1;
      program.print("!w{} = {}!w{}", level, isStruct ? "!irf.struct<inner: " : "tuple<", level - 1);
      for (std::uint64_t field = 1; field < fields; ++field)
        program.print(", {}i32", isStruct ? fmt::format("f{}: ", field) : "");
      program.print(">\n!s{0} = !irf.slot<!w{0}>\n", level);
    }
    for (const Op op : {Op::Add, Op::Xor})
      program.print("func.func private @{0}(%slot: !s0, %y: !w0) {{\n"
                    "  %old = irf.load %slot : !s0\n"
                    "  %new = arith.{0} %old, %y : !w0\n"
                    "  irf.store %new, %slot : !s0\n"
                    "  return\n}}\n",
                    LaneProgram::nameOf(op));
  }

  /// The conditions come from the data, so that no branch folds.
  void printPrologue() {
    program.print("func.func @main(%init0: !w0, %v{}: !w0) -> !w0 {{\n", program.y.id);
    program.printLoopBounds();
    program.print("  %first = tensor.extract %init0[%c0] : !w0\n"
                  "  %known = arith.constant {} : i32\n"
                  "  %yes = arith.cmpi eq, %first, %known : i32\n"
                  "  %no = arith.cmpi ne, %first, %known : i32\n",
                  static_cast<std::int32_t>(program.x.data[0]));
    for (std::uint64_t level = 1; level <= depth; ++level) {
      program.print("  %init{} = irf.pack (%init{}", level, level - 1);
      for (std::uint64_t field = 1; field < fields; ++field)
        program.print(", %first");
      program.print(") : !w{}\n", level);
    }
  }

  Flow pickFlow(Random& random) const {
    static constexpr std::array all{Flow::Straight, Flow::Diamond, Flow::If, Flow::For,
                                    Flow::While};
    static constexpr std::array loops{Flow::For, Flow::While};
    if (flow == "mixed")
      return pick(random, all);
    if (flow == "loops")
      return pick(random, loops);
    return flow == "diamonds" ? Flow::Diamond : Flow::Straight;
  }

  /// Prints a variable's updates and returns its last value. They follow from its number alone, so
  /// `read` can work the value out again, and nothing is remembered.
  LaneProgram::Lanes evolve(std::uint64_t variable) {
    Random random = shard.random.fork(variable);
    const Flow kind = pickFlow(random);
    const bool isConditional = kind == Flow::Diamond || kind == Flow::If;
    const bool isSkipped = isConditional && random.below(4) == 0;
    for (std::uint64_t level = 0; level < nesting; ++level)
      open(kind, fmt::format("{}_{}", variable, level), level + 1 == nesting, isSkipped);
    const Random body = random;
    for (std::uint64_t count = 0; count < updates; ++count)
      printUpdate(variable, random.next());
    for (std::uint64_t level = nesting; level-- > 0;)
      close(kind, fmt::format("{}_{}", variable, level));

    LaneProgram::Lanes value = program.x.data;
    const int trips = kind == Flow::For || kind == Flow::While ? 2 : static_cast<int>(!isSkipped);
    for (int trip = 0; trip < trips; ++trip) {
      random = body;
      for (std::uint64_t count = 0; count < updates; ++count)
        value = LaneProgram::apply(opOf(random.next()), value, program.y.data);
    }
    return value;
  }

  /// Only the innermost level repeats or is skipped.
  void open(Flow kind, const std::string& name, bool isInnermost, bool isSkipped) {
    const std::string_view condition = isInnermost && isSkipped ? "%no" : "%yes";
    const std::string_view bound = isInnermost ? "%c2" : "%c1";
    if (kind == Flow::Diamond)
      program.print("  cf.cond_br {1}, ^then{0}, ^join{0}\n^then{0}:\n", name, condition);
    else if (kind == Flow::If)
      program.print("  scf.if {} {{\n", condition);
    else if (kind == Flow::For)
      program.print("  scf.for %i{} = %c0 to {} step %c1 {{\n", name, bound);
    else if (kind == Flow::While)
      program.print("  %n{0} = scf.while (%i{0} = %c0) : (index) -> index {{\n"
                    "  %more{0} = arith.cmpi slt, %i{0}, {1} : index\n"
                    "  scf.condition(%more{0}) %i{0} : index\n"
                    "  }} do {{\n^body(%i{0}: index):\n",
                    name, bound);
  }

  void close(Flow kind, const std::string& name) {
    if (kind == Flow::Diamond)
      program.print("  cf.br ^join{0}\n^join{0}:\n", name);
    if (kind == Flow::While)
      program.print("  %next{0} = arith.addi %i{0}, %c1 : index\n  scf.yield %next{0} : index\n",
                    name);
    if (kind == Flow::If || kind == Flow::For || kind == Flow::While)
      program.print("  }}\n");
  }

  static Op opOf(std::uint64_t draw) { return draw % 2 == 0 ? Op::Add : Op::Xor; }

  /// Markers, then field addresses, then a load and a store, which one time in four are in a
  /// callee.
  void printUpdate(std::uint64_t variable, std::uint64_t draw) {
    const std::uint64_t id = program.newId();
    const auto address = [&](std::uint64_t step) {
      return step == 0 ? fmt::format("%s{}", variable) : fmt::format("%a{}_{}", id, step);
    };
    for (std::uint64_t step = 0; step < markers; ++step)
      program.print("  {} = irf.begin_access {} : !s{}\n", address(step + 1), address(step), depth);
    for (std::uint64_t step = 0; step < depth; ++step)
      program.print("  {} = irf.field {}[0] : !s{} -> !s{}\n", address(markers + step + 1),
                    address(markers + step), depth - step, depth - step - 1);
    const std::string leaf = address(markers + depth);
    const std::string_view op = LaneProgram::nameOf(opOf(draw));
    if (draw / 2 % 4 == 0)
      program.print("  func.call @{}({}, %v{}) : (!s0, !w0) -> ()\n", op, leaf, program.y.id);
    else
      program.print("  %old{0} = irf.load {1} : !s0\n"
                    "  %new{0} = arith.{2} %old{0}, %v{3} : !w0\n"
                    "  irf.store %new{0}, {1} : !s0\n",
                    id, leaf, op, program.y.id);
    for (std::uint64_t step = markers; step > 0; --step)
      program.print("  irf.end_access {} : !s{}\n", address(step), depth);
  }

  Value read(std::uint64_t variable) {
    LaneProgram::Lanes data;
    program.silently([&] { data = evolve(variable); });
    Value value = program.define(data);
    program.print("  %v{} = irf.load %s{} : !s{}\n", value.id, variable, depth);
    for (std::uint64_t level = depth; level > 0; --level) {
      const std::uint64_t whole = std::exchange(value.id, program.newId());
      program.print("  %v{} = irf.extract %v{}[0] : !w{} -> !w{}\n", value.id, whole, level,
                    level - 1);
    }
    return value;
  }

  const Shard& shard;
  LaneProgram& program;
  const std::string& flow;
  std::uint64_t depth, fields, markers, updates, nesting;
};

Value buildVariables(const Shard& shard, LaneProgram& program) {
  return Variables(shard, program).run();
}

} // namespace

Family abstractionsFamily() {
  return laneFamily<buildVariables>(
      {.name = "abstractions",
       .summary = "A runnable function of wrapped tensors in slots, updated through access markers",
       .unit = "variables",
       .suffix = ".mlir",
       .params = {choiceParam("flow", {"mixed", "straight", "diamonds", "loops"},
                              "the control flow around each variable's updates"),
                  numberParam("nesting", 1, {1, 200}, "levels of that control flow"),
                  numberParam("depth", 2, {0, 200}, "structs and tuples around each tensor"),
                  numberParam("fields", 2, {1, 1000}, "fields of each of those"),
                  numberParam("markers", 1, {0, 1000}, "access markers around each update"),
                  numberParam("updates", 2, {1, 1000}, "updates of each variable")},
       .opsPerUnit = 22});
}

} // namespace irfarm::generate
