#include "harness/define/generate/reference/lanes.h"

namespace irfarm::generate {
namespace {

using Value = LaneProgram::Value;

Value copyOf(const Value& source, LaneProgram& program) {
  const Value result = program.define(source.data);
  program.print("  %t{0} = irf.start %v{1} : {2} -> !copy\n  %v{0} = irf.done %t{0} : !copy\n",
                result.id, source.id, LaneProgram::type);
  return result;
}

/// Each step replaces one of a pool of live tensors with its sum or xor with another. So a tensor
/// has several readers, and dies while their other operands and their results live on.
Value buildSteps(const Shard& shard, LaneProgram& program) {
  const std::uint64_t live = shard.numbers.at("live");
  const std::uint64_t copyEvery = shard.numbers.at("copy_every");
  const std::string& shape = shard.choices.at("shape");
  program.print(
      "!copy = !irf.token<copy, {2}>\nfunc.func @main(%v{0}: {2}, %v{1}: {2}) -> {2} {{\n",
      program.x.id, program.y.id, LaneProgram::type);
  std::vector<Value> pool{program.x, program.y};
  while (pool.size() < live)
    pool.push_back(program.combine(pool[pool.size() - 2], pool.back()));

  for (std::uint64_t step = 0; step < shard.size; ++step) {
    std::uint64_t target = step % live;
    std::uint64_t other = (target + 1) % live;
    if (shape == "random") {
      target = program.random.below(live);
      other = (target + 1 + program.random.below(live - 1)) % live;
    } else if (shape == "fan" && target != 0) {
      other = 0;
    }
    const bool copies = copyEvery > 0 && step % copyEvery == 0;
    const Value operand = copies ? copyOf(pool[other], program) : pool[other];
    pool[target] = program.combine(pool[target], operand);
  }

  Value result = pool.front();
  for (const Value& each : std::span(pool).subspan(1))
    result = program.combine(result, each);
  program.print("  return %v{} : {}\n}}\n", result.id, LaneProgram::type);
  return result;
}

} // namespace

Family bufferGraphsFamily() {
  return laneFamily<buildSteps>(
      {.name = "buffer-graphs",
       .summary =
           "A runnable function of small dispatches and copies that share short-lived buffers",
       .unit = "steps",
       .suffix = ".mlir",
       .params = {choiceParam("shape", {"random", "stencil", "fan"},
                              "a step reads any other tensor, its neighbour, or one hub"),
                  numberParam("live", 16, {2, 100'000}, "tensors that are live at once"),
                  numberParam("copy_every", 8, {0, 1'000'000'000},
                              "steps between two async copies; 0 for none")},
       .opsPerUnit = 2});
}

} // namespace irfarm::generate
