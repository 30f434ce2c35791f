#pragma once

#include "harness/define/generate/family.h"

namespace irfarm::generate {

/// Prints a program on small vectors of wrapping integers, and evaluates it in the same pass.
/// Families build it from steps that can be undone, so a wrong element stays wrong to the end.
class LaneProgram {
public:
  static constexpr std::size_t lanes = 64;
  static constexpr std::string_view type = "tensor<64xi32>";
  using Lanes = std::array<std::uint32_t, lanes>;

  /// Printed as `%v` and its id.
  struct Value {
    std::uint64_t id;
    Lanes data;
  };
  enum class Op { Add, Xor };
  /// From the family's parameter `dialect`, if it has one. Only in `Irf` does the text compute the
  /// values' `data`: `Hw` is on single integers, and `StableHlo` is for two replicas.
  enum class Dialect { Irf, Hw, StableHlo };

  /// Prints nothing without `out`.
  LaneProgram(const Shard& shard, Writer* out);

  template <typename... Args>
  void print(fmt::format_string<const Args&...> format, const Args&... args) {
    if (out)
      out->print(format, args...);
  }

  /// A new name for `data`, which the caller must define.
  Value define(const Lanes& data) { return {nextId++, data}; }
  std::uint64_t newId() { return nextId++; }

  static std::string_view nameOf(Op op) { return op == Op::Add ? "addi" : "xori"; }
  static Lanes apply(Op op, Lanes left, const Lanes& right);
  Op pickOp() { return random.below(2) == 0 ? Op::Add : Op::Xor; }
  /// One op, picked at random.
  Value combine(const Value& left, const Value& right);

  /// Runs `work` for its values alone.
  void silently(const std::function<void()>& work);

  /// A loop of two trips, which needs printLoopBounds earlier in its function. `Hw` has no loops.
  Value loop(const Value& initial, const std::function<Value(const Value&)>& body);
  void printLoopBounds();

  /// What `main` must return for `x` and `y`. Throws InputError for any dialect but `Irf`.
  Reference save(const Value& result, const std::filesystem::path& folder) const;

  Dialect dialect;
  Random random;
  Value x, y; ///< The arguments of `main`.

private:
  void openLoop(const Value& result, const Value& carried, const Value& initial);
  void closeLoop(const Value& carried, const Value& yielded);

  Writer* out;
  std::uint64_t nextId = 0;
};

/// A runnable family whose `Build` writes a LaneProgram and returns its result.
template <LaneProgram::Value (*Build)(const Shard&, LaneProgram&)>
Family laneFamily(FamilyInfo info) {
  info.needsIrf = true;
  return {.info = std::move(info),
          .emit =
              [](const Shard& shard, Writer& out) {
                LaneProgram program(shard, &out);
                Build(shard, program);
              },
          .writeReference =
              [](const Shard& shard, const std::filesystem::path& folder) {
                LaneProgram program(shard, nullptr);
                return program.save(Build(shard, program), folder);
              },
          .impliedChoices = {{"dialect", "irf"}}};
}

} // namespace irfarm::generate
