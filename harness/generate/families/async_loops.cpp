#include "harness/generate/reference/lanes.h"

namespace irfarm::generate {
namespace {

using Value = LaneProgram::Value;

struct Transfer {
  std::string_view kind;
  std::string_view attributes;
};

constexpr Transfer permute{"permute", " shift 1"};
constexpr std::array<Transfer, 5> transfers{{{"copy", ""},
                                             {"all_reduce", " combiner add"},
                                             {"all_gather", " dimension 0"},
                                             {"reduce_scatter", " combiner add dimension 0"},
                                             permute}};

/// Each done follows its start at once, which meets any limit and hides nothing.
class AsyncProgram {
public:
  explicit AsyncProgram(LaneProgram& program) : program(program) {}

  /// Independent units, summed as a balanced tree, so that nearly all are ready at once.
  Value wide(std::uint64_t units) {
    std::vector<Value> partial{program.x};
    for (std::uint64_t unit = 1; unit <= units; ++unit) {
      const Value received = transferAny(program.x);
      partial.push_back(transferAny(program.combine(received, program.y)));
      for (std::uint64_t count = unit + 1; count % 2 == 0; count /= 2)
        mergeLastTwo(partial);
    }
    while (partial.size() > 1)
      mergeLastTwo(partial);
    return partial.front();
  }

  /// Two chains that each need the other's last step.
  Value deep(std::uint64_t units) {
    Value left = program.x;
    Value right = program.y;
    for (std::uint64_t unit = 0; unit < units; ++unit) {
      const Value received = transferAny(left);
      left = program.combine(right, left);
      right = transferAny(program.combine(received, program.y));
    }
    return program.combine(left, right);
  }

  /// A transfer feeds a loop that needs the same resource, and a second one competes with both.
  Value loops(std::uint64_t units, std::uint64_t depth) {
    Value state = program.x;
    Value side = program.y;
    for (std::uint64_t unit = 0; unit < units; ++unit) {
      const Value looped = nest(transfer(permute, state), depth);
      const Value received = transfer(permute, side);
      side = program.combine(side, program.x);
      state = program.combine(looped, received);
    }
    return program.combine(state, side);
  }

private:
  /// On one replica, every kind gives its source back.
  Value transfer(const Transfer& how, const Value& source) {
    const Value result = program.define(source.data);
    program.print("  %t{0} = irf.start %v{1}{2} : {3} -> !{4}\n  %v{0} = irf.done %t{0} : !{4}\n",
                  result.id, source.id, how.attributes, LaneProgram::type, how.kind);
    return result;
  }

  Value transferAny(const Value& source) {
    return transfer(pick(program.random, transfers), source);
  }

  void mergeLastTwo(std::vector<Value>& values) {
    const Value last = values.back();
    values.pop_back();
    values.back() = program.combine(values.back(), last);
  }

  Value nest(const Value& initial, std::uint64_t depth) {
    return program.loop(initial, [&](const Value& carried) {
      // `carried` reaches the result by an odd number of paths, so the body can be undone.
      const Value first = transfer(permute, carried);
      const Value early = program.combine(carried, program.y);
      const Value second = transfer(permute, program.combine(first, early));
      const Value late = program.combine(early, program.x);
      const Value inner = depth > 1 ? nest(late, depth - 1) : transfer(transfers[0], late);
      return program.combine(second, inner);
    });
  }

  LaneProgram& program;
};

Value build(const Shard& shard, LaneProgram& program) {
  for (const Transfer& each : transfers)
    program.print("!{0} = !irf.token<{0}, {1}>\n", each.kind, LaneProgram::type);
  program.print("func.func @main(%v{0}: {2}, %v{1}: {2}) -> {2} {{\n", program.x.id, program.y.id,
                LaneProgram::type);
  program.printLoopBounds();
  AsyncProgram async(program);
  const std::string& shape = shard.choices.at("shape");
  const Value result = shape == "wide"   ? async.wide(shard.size)
                       : shape == "deep" ? async.deep(shard.size)
                                         : async.loops(shard.size, shard.numbers.at("depth"));
  program.print("  return %v{} : {}\n}}\n", result.id, LaneProgram::type);
  return result;
}

} // namespace

Family asyncLoopsFamily() {
  return laneFamily<build>(
      {.name = "async-loops",
       .summary = "A runnable function of async transfers, with compute that could hide them",
       .unit = "stages",
       .suffix = ".mlir",
       .params = {choiceParam("shape", {"loops", "wide", "deep"},
                              "a loop in each stage, independent stages, or a chain of them"),
                  numberParam("depth", 1, {1, 8}, "loops nested in one another")},
       .opsPerUnit = 19});
}

} // namespace irfarm::generate
