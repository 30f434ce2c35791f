#include "harness/generate/reference/lanes.h"

#include "harness/generate/reference/npy.h"

#include <algorithm>

namespace irfarm::generate {

LaneProgram::LaneProgram(const Shard& shard, Writer* out) : random(shard.random), out(out) {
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
  print("  %v{} = arith.{} %v{}, %v{} : {}\n", result.id, nameOf(op), left.id, right.id, type);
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
  for (int bound = 0; bound <= 2; ++bound)
    print("  %c{0} = arith.constant {0} : index\n", bound);
}

LaneProgram::Value LaneProgram::loop(const Value& initial,
                                     const std::function<Value(const Value&)>& body) {
  Value result = define({});
  const Value carried = define(initial.data);
  print("  %v{0} = scf.for %i{0} = %c0 to %c2 step %c1 iter_args(%v{1} = %v{2}) -> {3} {{\n",
        result.id, carried.id, initial.id, type);
  const Random before = random;
  const Value first = body(carried);
  print("  scf.yield %v{} : {}\n  }}\n", first.id, type);
  random = before;
  silently([&] { result.data = body(first).data; });
  return result;
}

Reference LaneProgram::save(const Value& result, const std::filesystem::path& folder) const {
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
