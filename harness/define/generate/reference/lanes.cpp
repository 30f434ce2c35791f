#include "harness/define/generate/reference/lanes.h"

#include "harness/base/support/error.h"
#include "harness/define/generate/reference/npy.h"

#include <algorithm>

namespace irfarm::generate {
namespace {

LaneProgram::Dialect dialectOf(const Shard& shard) {
  const auto chosen = shard.choices.find("dialect");
  if (chosen == shard.choices.end() || chosen->second == "irf")
    return LaneProgram::Dialect::Irf;
  return chosen->second == "hw" ? LaneProgram::Dialect::Hw : LaneProgram::Dialect::StableHlo;
}

} // namespace

LaneProgram::LaneProgram(const Shard& shard, Writer* out)
    : dialect(dialectOf(shard)), random(shard.random), out(out) {
  for (Value* argument : {&x, &y}) {
    argument->id = newId();
    for (std::uint32_t& lane : argument->data)
      lane = static_cast<std::uint32_t>(random.next());
  }
}

LaneProgram::Lanes LaneProgram::apply(Op op, Lanes left, const Lanes& right) {
  if (op == Op::Add)
    std::ranges::transform(left, right, left.begin(), std::plus());
  else
    std::ranges::transform(left, right, left.begin(), std::bit_xor());
  return left;
}

LaneProgram::Value LaneProgram::combine(const Value& left, const Value& right) {
  const Op op = pickOp();
  const Value result = define(apply(op, left.data, right.data));
  const std::string_view name = op == Op::Add ? "add" : "xor";
  if (dialect == Dialect::Irf)
    print("  %v{} = arith.{} %v{}, %v{} : {}\n", result.id, nameOf(op), left.id, right.id, type);
  else if (dialect == Dialect::Hw)
    print("  %v{} = comb.{} %v{}, %v{} : i32\n", result.id, name, left.id, right.id);
  else
    print("  %v{} = stablehlo.{} %v{}, %v{} : {}\n", result.id, name, left.id, right.id, type);
  return result;
}

void LaneProgram::silently(const std::function<void()>& work) {
  Writer* const printer = std::exchange(out, nullptr);
  const std::uint64_t firstId = nextId;
  work();
  nextId = firstId;
  out = printer;
}

void LaneProgram::printLoopBounds() {
  for (int bound = 0; bound <= 2; ++bound) {
    if (dialect == Dialect::StableHlo)
      print("  %c{0} = stablehlo.constant dense<{0}> : tensor<i32>\n", bound);
    else
      print("  %c{0} = arith.constant {0} : index\n", bound);
  }
}

void LaneProgram::openLoop(const Value& result, const Value& carried, const Value& initial) {
  if (dialect == Dialect::StableHlo)
    print("  %i{0}, %v{0} = stablehlo.while(%i{1} = %c0, %v{1} = %v{2}) : tensor<i32>, {3}\n"
          "  cond {{\n"
          "  %more{1} = stablehlo.compare LT, %i{1}, %c2 : (tensor<i32>, tensor<i32>) -> "
          "tensor<i1>\n"
          "  stablehlo.return %more{1} : tensor<i1>\n"
          "  }} do {{\n",
          result.id, carried.id, initial.id, type);
  else
    print("  %v{0} = scf.for %i{0} = %c0 to %c2 step %c1 iter_args(%v{1} = %v{2}) -> {3} {{\n",
          result.id, carried.id, initial.id, type);
}

void LaneProgram::closeLoop(const Value& carried, const Value& yielded) {
  if (dialect == Dialect::StableHlo)
    print("  %next{0} = stablehlo.add %i{0}, %c1 : tensor<i32>\n"
          "  stablehlo.return %next{0}, %v{1} : tensor<i32>, {2}\n  }}\n",
          carried.id, yielded.id, type);
  else
    print("  scf.yield %v{} : {}\n  }}\n", yielded.id, type);
}

LaneProgram::Value LaneProgram::loop(const Value& initial,
                                     const std::function<Value(const Value&)>& body) {
  Value result = define({});
  const Value carried = define(initial.data);
  openLoop(result, carried, initial);
  const Random before = random;
  const Value first = body(carried);
  closeLoop(carried, first);
  random = before;
  silently([&] { result.data = body(first).data; });
  return result;
}

Reference LaneProgram::save(const Value& result, const std::filesystem::path& folder) const {
  if (dialect != Dialect::Irf)
    throw InputError("only dialect=irf is runnable: the other dialects have no inputs or results");
  const auto write = [&](const Value& value, std::string_view name) {
    Dense tensor({lanes});
    std::ranges::transform(value.data, tensor.values.begin(),
                           [](std::uint32_t bits) { return static_cast<std::int32_t>(bits); });
    writeNpy(folder / name, elementType("i32"), tensor);
    return folder / name;
  };
  return {
      "main", {write(x, "input0.npy"), write(y, "input1.npy")}, {write(result, "expected0.npy")}};
}

} // namespace irfarm::generate
