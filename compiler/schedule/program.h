#pragma once

// A module's host code in flat arrays. The IR is read once into this, and written once from a plan.

#include "compiler/dialect/irf.h"
#include "compiler/schedule/core/problem.h"

namespace irfarm::compiler::schedule {

class CostModel;

/// What holds an op in its place. Each implies those before it.
enum class Effect : std::uint8_t {
  None,    ///< Only its operands: a start or a done.
  Guarded, ///< It may trust any guard before it, so it stays below them.
  Ordered, ///< It keeps its order with the others that have effects.
  Guard,   ///< It may stop the program.
};

/// A run of one of the program's arrays.
struct Run {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  template <typename T>
  std::span<const T> of(const std::vector<T>& all) const {
    return {all.data() + first, count};
  }
};

struct Program {
  /// An op. Scalar constants are left out, and a `tensor.empty` with one use is part of its user.
  struct Item {
    mlir::Operation* op;
    Cycles time = 0; ///< The cost of a dispatch, or the latency of a done.
    Bytes scratch = 0;
    std::uint32_t useCount = 0;
    std::uint32_t nest = none;
    Role role = Role::Work;
    Effect effect = Effect::Guarded;
    std::uint8_t resource = 0;
  };

  /// A use by an item, or by an op nested in it, of a value of the item's block.
  struct Use {
    std::uint32_t value : 31;
    std::uint32_t updates : 1;
  };

  struct Value {
    Bytes bytes;
    NodeId producer; ///< `none` for an argument.
    bool isToken;
    bool escapes = false; ///< Another block of its region uses it.
  };

  /// Items, uses and values are numbered within their block.
  struct Block {
    Run items, uses, values;
    Slots entry;
    Slots change; ///< In flight at its end, less `entry`.
  };

  /// What an item runs inside itself.
  struct Nest {
    enum class Kind : std::uint8_t { Choice, Loop, Call };

    Kind kind = Kind::Choice;
    std::uint32_t callee = none; ///< Also `none` when it has no body.
    std::int64_t trips = 1;
    llvm::SmallVector<Run, 2> regions; ///< Of `blocks`.
    Slots in, out;
  };

  struct Function {
    Run blocks;
    std::vector<std::uint32_t> callees;
    Slots resources; ///< 1 for each that its own code has a token of.
    bool isPublic = false;
    bool isCalled = false;
  };

  std::vector<Item> items;
  std::vector<Use> uses;
  std::vector<Value> values;
  std::vector<Block> blocks;
  std::vector<Nest> nests;
  std::vector<Function> functions;
  std::vector<std::pair<mlir::Operation*, mlir::Operation*>> empties; ///< Each with its user.
};

/// Fails, with an error, on a token that is not finished exactly once.
mlir::FailureOr<Program> readProgram(mlir::ModuleOp module, CostModel& costs);

/// Moves the ops. `orders` holds each block's order at the place of its items.
void applyOrders(const Program& program, const Order& orders);

} // namespace irfarm::compiler::schedule
