#include "harness/define/generate/reference/lanes.h"

#include <algorithm>

namespace irfarm::generate {
namespace {

using Value = LaneProgram::Value;
constexpr std::string_view type = LaneProgram::type;

/// Module 0 is `main`. Each takes the running value and `y`, and returns the running value.
/// In CIRCT's `hw` dialect, the same labels and references are on `i32` signals.
class Hierarchy {
public:
  explicit Hierarchy(LaneProgram& program)
      : program(program), isHw(program.dialect == LaneProgram::Dialect::Hw),
        pathOp(isHw ? "hw.hierpath" : "irf.path"), state(program.x) {}

  /// Each module instantiates the next as `@next`, after its wires.
  Value chain(std::uint64_t modules, const std::function<std::uint64_t(std::uint64_t)>& wiresOf,
              bool inLoops) {
    for (std::uint64_t module = 0; module < modules; ++module) {
      open(module);
      if (inLoops && !isHw)
        program.printLoopBounds();
      for (std::uint64_t wire = 0; wire < wiresOf(module); ++wire)
        state = inLoops ? probedLoop(module, wire) : labelled(state, wire);
      if (module + 1 < modules)
        instantiate("next", module + 1);
      close();
    }
    return state;
  }

  /// `main` instantiates every other module.
  Value fan(std::uint64_t children) {
    open(0);
    for (std::uint64_t child = 1; child <= children; ++child)
      instantiate(fmt::format("child{}", child), child);
    close();
    for (std::uint64_t child = 1; child <= children; ++child) {
      open(child);
      state = labelled(state, 0);
      close();
      program.print("{1} @p{0} [@main::@child{0}, @M{0}::@w0]\n", child, pathOp);
    }
    return state;
  }

  /// Through a chain, from module `first` to a wire of module `last`.
  void path(std::uint64_t number, std::uint64_t first, std::uint64_t last, std::uint64_t wire) {
    program.print("{} @p{} [", pathOp, number);
    for (std::uint64_t module = first; module < last; ++module)
      program.print("@{}::@next, ", nameOf(module));
    program.print("@{}::@w{}]\n", nameOf(last), wire);
  }

private:
  static std::string nameOf(std::uint64_t module) {
    return module == 0 ? "main" : fmt::format("M{}", module);
  }

  void open(std::uint64_t module) {
    state.id = program.newId();
    const std::string_view visibility = module == 0 ? "" : "private ";
    if (isHw)
      program.print("hw.module {}@{}(in %v{} \"x\": i32 {{hw.exportPort = #hw<innerSym@in>}}, "
                    "in %v{} \"y\": i32, out z: i32) {{\n",
                    visibility, nameOf(module), state.id, program.y.id);
    else
      program.print(
          "irf.module {0}@{1}(%v{2}: {4} {{irf.sym = #irf.sym<@in>}}, %v{3}: {4}) -> {4} {{\n",
          visibility, nameOf(module), state.id, program.y.id, type);
  }

  void close() {
    if (isHw)
      program.print("  hw.output %v{} : i32\n}}\n", state.id);
    else
      program.print("  irf.output %v{} : {}\n}}\n", state.id, type);
  }

  /// The running value moves on when the child itself is printed.
  void instantiate(std::string_view label, std::uint64_t module) {
    const std::uint64_t source = std::exchange(state.id, program.newId());
    if (isHw)
      program.print("  %v{0} = hw.instance \"{1}\" sym @{1} @M{2}(x: %v{3}: i32, y: %v{4}: i32) "
                    "-> (z: i32)\n",
                    state.id, label, module, source, program.y.id);
    else
      program.print("  %v{0} = irf.instance sym @{1} @M{2}(%v{3}, %v{4}) : ({5}, {5}) -> {5}\n",
                    state.id, label, module, source, program.y.id, type);
  }

  Value labelled(const Value& source, std::uint64_t wire) {
    const Value computed = program.combine(source, program.y);
    const Value result = program.define(computed.data);
    if (isHw)
      program.print("  %v{} = hw.wire %v{} sym @w{} : i32\n", result.id, computed.id, wire);
    else
      program.print("  %v{} = irf.wire sym @w{} %v{} : {}\n", result.id, wire, computed.id, type);
    return result;
  }

  /// `hw` has neither loops nor probes, so there a piece of verbatim text names the wire.
  Value probedLoop(std::uint64_t module, std::uint64_t wire) {
    if (isHw) {
      const Value result = labelled(state, wire);
      program.print("  sv.verbatim \"// {{{{0}}}}\" {{symbols = [#hw.innerNameRef<@{}::@w{}>]}}\n",
                    nameOf(module), wire);
      return result;
    }
    return program.loop(state, [&](const Value& carried) {
      const Value result = program.define(labelled(carried, wire).data);
      program.print("  %v{} = irf.probe @{}::@w{} : {}\n", result.id, nameOf(module), wire, type);
      return result;
    });
  }

  LaneProgram& program;
  bool isHw;
  std::string_view pathOp;
  Value state;
};

Value buildModules(const Shard& shard, LaneProgram& program) {
  constexpr std::uint64_t wiresForPaths = 8;
  const std::string& shape = shard.choices.at("shape");
  const std::uint64_t length = shard.numbers.at("length");
  Hierarchy hierarchy(program);
  if (shape == "wide")
    return hierarchy.fan(shard.size);
  if (shape == "loops") {
    const auto share = [&](std::uint64_t module) {
      return shard.size / length + (module < shard.size % length ? 1 : 0);
    };
    return hierarchy.chain(length, share, true);
  }
  if (shape == "deep") {
    const Value result = hierarchy.chain(shard.size + 1, [](std::uint64_t) { return 1; }, false);
    for (std::uint64_t last = 1; last <= shard.size; ++last)
      hierarchy.path(last, last - std::min(last, length - 1), last, 0);
    return result;
  }
  const Value result = hierarchy.chain(length, [](std::uint64_t) { return wiresForPaths; }, false);
  for (std::uint64_t number = 0; number < shard.size; ++number)
    hierarchy.path(number, 0, length - 1, program.random.below(wiresForPaths));
  return result;
}

} // namespace

Family innerRefsFamily() {
  return laneFamily<buildModules>(
      {.name = "inner-refs",
       .summary = "A runnable hierarchy of modules, with paths and probes that name their wires",
       .unit = "references",
       .suffix = ".mlir",
       .params = {choiceParam("shape", {"paths", "wide", "deep", "loops"},
                              "paths through one short chain, a child of main for each, a chain "
                              "with a module for each, or probes in loops"),
                  numberParam("length", 4, {1, 1000},
                              "modules on a path, or those that share the loops"),
                  choiceParam("dialect", {"irf", "hw"},
                              "the bundled compiler's, or CIRCT's, which is not runnable")},
       .opsPerUnit = 2});
}

} // namespace irfarm::generate
