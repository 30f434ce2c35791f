#include "harness/define/generate/tensors/plan.h"

#include <algorithm>
#include <bit>

#include "harness/base/support/error.h"

namespace irfarm::generate::tensors {
namespace {

struct MenuEntry {
  Step::Kind kind;
  std::uint64_t ops; ///< Ops that give a tensor, not counting tensor.empty and linalg.fill.
};

// Repeats are weights. Each mix draws from a prefix.
using enum Step::Kind;
constexpr std::array<MenuEntry, 16> menu{{
    {Elementwise, 1},
    {Elementwise, 1},
    {Elementwise, 1},
    {Elementwise, 1},
    {Elementwise, 1},
    {Elementwise, 1},
    {Elementwise, 1},
    {Broadcast, 1},
    {Broadcast, 1},
    {Sum, 2},
    {Maximum, 2},
    {Matmul, 2},
    {Transpose, 2},
    {Slice, 4},
    {Loop, 3},
    {Branch, 4},
}};

std::size_t menuSizeOf(std::string_view mix) {
  if (mix == "all")
    return menu.size();
  const Step::Kind firstLeftOut = mix == "straight" ? Loop : Sum;
  return std::ranges::find(menu, firstLeftOut, &MenuEntry::kind) - menu.begin();
}

Update readingSource(Update update) {
  if (update.kind == Update::Kind::Scale)
    update.kind = Update::Kind::Add;
  return update;
}

} // namespace

std::int64_t modulusOf(const ElementType& type) {
  const int headroomBits = type.bytes == 2 ? 6 : 11;
  return std::int64_t{1} << (type.exactBits - headroomBits);
}

Program::Program(const Shard& shard)
    : type(elementType(shard.choices.at("type"))), modulus(modulusOf(type)),
      extents{shard.numbers.at("rows"), shard.numbers.at("columns")},
      dynamic(shard.choices.at("shape") == "dynamic"), mix(shard.choices.at("mix")),
      ops(shard.size), random(shard.random) {}

void checkExact(const Program& program) {
  // The largest value is one element plus the sum of an axis, each term below the modulus.
  const std::uint64_t terms =
      ((std::uint64_t{1} << program.type.exactBits) - 1) / (program.modulus - 1);
  const std::uint64_t limit = std::bit_floor(terms - 1);
  const std::size_t extent = std::ranges::max(program.extents);
  if (extent > limit)
    throw InputError(fmt::format("with type {}, 'rows' and 'columns' must be at most {}, not {}: "
                                 "longer sums would round",
                                 program.type.name, limit, extent));
}

Planner::Planner(const Program& program)
    : program(program), random(program.random), menuSize(menuSizeOf(program.mix)),
      opsLeft(program.ops) {}

Update Planner::drawUpdate() {
  using enum Update::Kind;
  static constexpr std::array kinds{Scale, Add, Subtract, Clamp, Distance};
  // A braced list is evaluated in order.
  return {pick(random, kinds), static_cast<std::int64_t>(3 + 2 * random.below(3)),
          static_cast<std::int64_t>(1 + random.below(program.modulus - 2))};
}

Window Planner::drawWindow(std::size_t extent) {
  const std::size_t margin = random.below(std::min<std::size_t>(extent, 4));
  return {margin, random.below(margin + 1), random.below(margin + 1)};
}

std::optional<Step> Planner::next() {
  if (opsLeft == 0)
    return std::nullopt;
  MenuEntry entry = menu[random.below(menuSize)];
  if (entry.ops > opsLeft)
    entry = menu.front();
  opsLeft -= entry.ops;

  // Staying with one target makes runs of ops whose results have one user, which can fuse.
  if (random.below(3) == 0)
    target = 1 - target;
  Step step{.kind = entry.kind,
            .target = target,
            .transposed = transposed,
            .axis = random.below(2),
            .first = drawUpdate(),
            .second = drawUpdate(),
            .trips = 2 + random.below(3)};
  // Scale reads no source: in a slice it would leave an op dead.
  if (step.kind == Slice) {
    step.first = readingSource(step.first);
    for (std::size_t axis = 0; axis < 2; ++axis)
      step.windows[axis] = drawWindow(program.extents[step.inputAxis(axis)]);
  }
  // Two updates that both add to the target commute, and would hide a wrong condition.
  if (step.kind == Branch) {
    step.first.kind = Update::Kind::Scale;
    step.second = readingSource(step.second);
  }
  if (step.kind == Transpose)
    transposed = !transposed;
  return step;
}

} // namespace irfarm::generate::tensors
