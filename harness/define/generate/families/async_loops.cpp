#include "harness/define/generate/reference/lanes.h"

namespace irfarm::generate {
namespace {

using Value = LaneProgram::Value;

bool isStableHlo(const LaneProgram& program) {
  return program.dialect == LaneProgram::Dialect::StableHlo;
}

// The StableHLO forms are for two replicas, and each gives the type that it takes. {0} is the
// result's id, and {1} the source's. XLA itself splits a collective into a start and a done.

/// It stands for a copy, which StableHLO does not have.
constexpr std::string_view allToAllText =
    R"(  %v{0} = "stablehlo.all_to_all"(%v{1}) {{split_dimension = 0, concat_dimension = 0,
    split_count = 2, replica_groups = #replicas}} : (tensor<64xi32>) -> tensor<64xi32>
)";
constexpr std::string_view allReduceText = R"(  %v{0} = "stablehlo.all_reduce"(%v{1}) ({{
  ^bb0(%left: tensor<i32>, %right: tensor<i32>):
    %sum = stablehlo.add %left, %right : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }}) {{replica_groups = #replicas}} : (tensor<64xi32>) -> tensor<64xi32>
)";
constexpr std::string_view allGatherText =
    R"(  %t{0} = "stablehlo.all_gather"(%v{1}) {{all_gather_dim = 0, replica_groups = #replicas}}
    : (tensor<64xi32>) -> tensor<128xi32>
  %v{0} = stablehlo.slice %t{0} [32:96] : (tensor<128xi32>) -> tensor<64xi32>
)";
constexpr std::string_view reduceScatterText =
    R"(  %t{0} = stablehlo.concatenate %v{1}, %v{1}, dim = 0
    : (tensor<64xi32>, tensor<64xi32>) -> tensor<128xi32>
  %v{0} = "stablehlo.reduce_scatter"(%t{0}) ({{
  ^bb0(%left: tensor<i32>, %right: tensor<i32>):
    %sum = stablehlo.add %left, %right : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }}) {{scatter_dimension = 0, replica_groups = #replicas}} : (tensor<128xi32>) -> tensor<64xi32>
)";
constexpr std::string_view permuteText =
    R"(  %v{0} = "stablehlo.collective_permute"(%v{1}) {{source_target_pairs = #swap}}
    : (tensor<64xi32>) -> tensor<64xi32>
)";

struct Transfer {
  std::string_view kind;
  std::string_view attributes;
  fmt::format_string<const std::uint64_t&, const std::uint64_t&> stableHlo;
};

constexpr Transfer permute{"permute", " shift 1", permuteText};
constexpr std::array<Transfer, 5> transfers{
    {{"copy", "", allToAllText},
     {"all_reduce", " combiner add", allReduceText},
     {"all_gather", " dimension 0", allGatherText},
     {"reduce_scatter", " combiner add dimension 0", reduceScatterText},
     permute}};

/// Each done follows its start at once, which meets any limit and hides nothing.
class AsyncProgram {
public:
  explicit AsyncProgram(LaneProgram& program) : program(program) {}

  /// Independent units, summed as a balanced tree, so that nearly all are ready at once.
  Value wide(std::uint64_t units) {
    std::vector<Value> partial{program.x};
    Value source = program.x;
    for (std::uint64_t unit = 1; unit <= units; ++unit) {
      // XLA merges equal collectives of one value, which would leave a few units at any size.
      if (isStableHlo(program))
        source = program.combine(source, program.y);
      const Value received = transferAny(source);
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
    if (isStableHlo(program))
      program.print(how.stableHlo, result.id, source.id);
    else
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

Value buildStages(const Shard& shard, LaneProgram& program) {
  if (isStableHlo(program))
    program.print("#replicas = dense<[[0, 1]]> : tensor<1x2xi64>\n"
                  "#swap = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>\n");
  else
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
  return laneFamily<buildStages>(
      {.name = "async-loops",
       .summary = "A runnable function of async transfers, with compute that could hide them",
       .unit = "stages",
       .suffix = ".mlir",
       .params = {choiceParam("shape", {"loops", "wide", "deep"},
                              "a loop in each stage, independent stages, or a chain of them"),
                  numberParam("depth", 1, {1, 8}, "loops nested in one another"),
                  choiceParam("dialect", {"irf", "stablehlo"},
                              "the bundled compiler's, or XLA's, which is not runnable")},
       .opsPerUnit = 19});
}

} // namespace irfarm::generate
