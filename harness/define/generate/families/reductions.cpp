// A chain of reductions of one tensor. Each has an elementwise producer that reads the last one's
// result, so none can be merged or skipped, and a consumer that folds it into wrapping integers.

#include "harness/base/support/error.h"
#include "harness/define/generate/family.h"
#include "harness/define/generate/reference/npy.h"

#include <algorithm>

namespace irfarm::generate {
namespace {

constexpr std::size_t batch = 4;
constexpr std::uint64_t maxElements = 1 << 26;
constexpr std::int64_t exactInF32 = 1 << 24;
constexpr std::int64_t largestInput = 1000;

struct Combiner {
  std::string_view name;
  std::string_view op;
  std::int32_t identity;
  std::int32_t (*apply)(std::int32_t, std::int32_t);
};

std::int32_t wrappingProduct(std::int32_t left, std::int32_t right) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(left) * right);
}

// Only the sum is in floats: MLIR's releases do not agree on the names of min and max for those.
constexpr std::array<Combiner, 4> combiners{
    {{"sum", "addf", 0, [](std::int32_t all, std::int32_t one) { return all + one; }},
     {"product", "muli", 1,
      [](std::int32_t all, std::int32_t one) { return wrappingProduct(all, one | 1); }},
     {"min", "minsi", INT32_MAX,
      [](std::int32_t all, std::int32_t one) { return std::min(all, one); }},
     {"max", "maxsi", INT32_MIN,
      [](std::int32_t all, std::int32_t one) { return std::max(all, one); }}}};

/// What one kernel computes.
struct Variant {
  const Combiner* combiner;
  std::int32_t factor;               ///< Odd, so that the consumer can be undone.
  std::vector<std::int32_t> mirrors; ///< Each turns v into mirror - v.
};

class Program {
public:
  explicit Program(const Shard& shard)
      : size(shard.size), random(shard.random), rows(shard.numbers.at("rows")),
        extent(shard.numbers.at("extent")), body(shard.numbers.at("body")),
        type(shard.choices.at("type")), dynamic(shard.choices.at("dynamic")),
        isOuter(shard.choices.at("axis") == "outer"), isFull(shard.choices.at("axis") == "full") {
    const std::string& chosen = shard.choices.at("combiner");
    const auto* fixed = std::ranges::find(combiners, chosen, &Combiner::name);
    for (std::uint64_t number = 0; number < shard.numbers.at("kernels"); ++number) {
      const bool isMixed = fixed == combiners.end();
      Variant& variant = variants.emplace_back(
          Variant{isMixed ? &combiners[number % combiners.size()] : fixed,
                  static_cast<std::int32_t>((random.next() & 0x7fff0000U) | (2 * number + 1))});
      for (std::uint64_t op = 0; op < body; ++op)
        variant.mirrors.push_back(1 + static_cast<std::int32_t>(random.below(2)));
    }
  }

  void check() const {
    if (elements() > maxElements)
      throw InputError(fmt::format("reductions: 4 x rows x extent is at most {}, not {}",
                                   maxElements, elements()));
    if (inputBound() < 1)
      throw InputError(fmt::format("reductions: reducing {} elements after {} ops would round; "
                                   "lower extent, rows or body",
                                   elements() / results(), body));
  }

  void print(Writer& out) const {
    const std::string input = inputType(type);
    out.print("// Its reference has {} rows and an extent of {}.\n", rows, extent);
    out.print("#all = affine_map<(a, b, c) -> (a, b, c)>\n#kept = affine_map<(a, b, c) -> ({0})>\n"
              "#result = affine_map<({1}) -> ({1})>\n",
              isFull    ? ""
              : isOuter ? "b, c"
                        : "a, b",
              isFull ? "" : "a, b");
    out.print("func.func @main(%x: {0}, %s0: {1}) -> {1} {{\n", input, resultType("i32"));
    if (dynamic != "none")
      out.print("  %axis = arith.constant {} : index\n  %n = tensor.dim %x, %axis : {}\n",
                dynamic == "rows" ? 1 + isOuter
                : isOuter         ? 0
                                  : 2,
                input);
    for (std::uint64_t step = 0; step < size; ++step) {
      const Variant& variant = variants[step % variants.size()];
      printProducer(out, step, variant);
      printReduction(out, step, *variant.combiner);
      printConsumer(out, step, variant);
    }
    out.print("  return %s{} : {}\n}}\n", size, resultType("i32"));
  }

  Reference evaluate(const std::filesystem::path& folder) {
    const Dense x =
        randomDense(isOuter ? Extents{extent, batch, rows} : Extents{batch, rows, extent},
                    -inputBound(), inputBound(), random);
    Dense state =
        randomDense(isFull ? Extents{} : Extents{batch, rows}, INT32_MIN, INT32_MAX, random);
    const Reference files{
        "main", {folder / "input0.npy", folder / "input1.npy"}, {folder / "expected0.npy"}};
    writeNpy(files.inputs[0], elementType(type), x);
    writeNpy(files.inputs[1], elementType("i32"), state);
    for (std::uint64_t step = 0; step < size; ++step)
      for (std::size_t result = 0; result < results(); ++result)
        state.values[result] = next(x, result, static_cast<std::int32_t>(state.values[result]),
                                    variants[step % variants.size()]);
    writeNpy(files.expected[0], elementType("i32"), state);
    return files;
  }

private:
  std::size_t elements() const { return batch * rows * extent; }
  std::size_t results() const { return isFull ? 1 : batch * rows; }

  /// The largest input that keeps every partial sum exact. Two mirrors move a value by 1 at most.
  std::int64_t inputBound() const {
    const auto terms = static_cast<std::int64_t>(elements() / results());
    return std::min(largestInput, exactInF32 / terms - 3 - static_cast<std::int64_t>(body / 2));
  }

  std::int32_t next(const Dense& x, std::size_t result, std::int32_t state,
                    const Variant& variant) const {
    const std::int32_t scaled = wrappingProduct(state, variant.factor);
    std::int32_t sign = 1;
    std::int32_t offset = scaled < 0;
    for (const std::int32_t mirror : variant.mirrors) {
      sign = -sign;
      offset = mirror - offset;
    }
    const std::size_t terms = elements() / results();
    std::int32_t folded = variant.combiner->identity;
    for (std::size_t term = 0; term < terms; ++term) {
      const std::int64_t value =
          x.values[isOuter ? term * results() + result : result * terms + term];
      folded = variant.combiner->apply(folded, sign * static_cast<std::int32_t>(value) + offset);
    }
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(scaled) + folded);
  }

  std::string keptShape() const {
    return fmt::format("{}x{}x", batch, dynamic == "rows" ? "?" : std::to_string(rows));
  }

  std::string inputType(std::string_view element) const {
    const std::string reduced = dynamic == "extent" ? "?x" : fmt::format("{}x", extent);
    return fmt::format("tensor<{}{}>", isOuter ? reduced + keptShape() : keptShape() + reduced,
                       element);
  }

  std::string resultType(std::string_view element) const {
    return fmt::format("tensor<{}{}>", isFull ? "" : keptShape(), element);
  }

  std::string_view resultSizes() const { return dynamic == "rows" && !isFull ? "%n" : ""; }
  static bool isSum(const Combiner& combiner) { return combiner.name == "sum"; }
  static std::string_view elementOf(const Combiner& combiner) {
    return isSum(combiner) ? "f32" : "i32";
  }

  void printProducer(Writer& out, std::uint64_t step, const Variant& variant) const {
    const std::string_view element = elementOf(*variant.combiner);
    out.print(R"(  %e{0} = tensor.empty({1}) : {2}
  %p{0} = linalg.generic {{indexing_maps = [#all, #kept, #all], iterator_types = ["parallel", "parallel", "parallel"]}}
      ins(%x, %s{0} : {3}, {4}) outs(%e{0} : {2}) {{
  ^bb0(%in: {5}, %state: i32, %out: {6}):
    %factor = arith.constant {7} : i32
    %top = arith.constant 31 : i32
    %scaled = arith.muli %state, %factor : i32
    %bit = arith.shrui %scaled, %top : i32
    %bias = arith.uitofp %bit : i32 to f32
)",
              step, dynamic == "none" ? "" : "%n", inputType(element), inputType(type),
              resultType("i32"), type, element, variant.factor);
    if (type == "f16")
      out.print("    %wide = arith.extf %in : f16 to f32\n");
    out.print("    %v0 = arith.addf {}, %bias : f32\n", type == "f16" ? "%wide" : "%in");
    for (std::size_t op = 0; op < body; ++op)
      out.print(
          "    %m{0} = arith.constant {1}.0 : f32\n    %v{2} = arith.subf %m{0}, %v{0} : f32\n", op,
          variant.mirrors[op], op + 1);
    std::string yielded = fmt::format("%v{}", body);
    if (!isSum(*variant.combiner))
      out.print("    %whole = arith.fptosi {} : f32 to i32\n", std::exchange(yielded, "%whole"));
    if (variant.combiner->name == "product")
      out.print("    %one = arith.constant 1 : i32\n    %odd = arith.ori {}, %one : i32\n",
                std::exchange(yielded, "%odd"));
    out.print("    linalg.yield {} : {}\n  }} -> {}\n", yielded, element, inputType(element));
  }

  void printReduction(Writer& out, std::uint64_t step, const Combiner& combiner) const {
    const std::string_view element = elementOf(combiner);
    const std::string_view iterators = isFull    ? R"("reduction", "reduction", "reduction")"
                                       : isOuter ? R"("reduction", "parallel", "parallel")"
                                                 : R"("parallel", "parallel", "reduction")";
    out.print(R"(  %i{0} = arith.constant {1}{2} : {3}
  %f{0} = tensor.empty({4}) : {5}
  %z{0} = linalg.fill ins(%i{0} : {3}) outs(%f{0} : {5}) -> {5}
  %r{0} = linalg.generic {{indexing_maps = [#all, #kept], iterator_types = [{6}]}}
      ins(%p{0} : {7}) outs(%z{0} : {5}) {{
  ^bb0(%in: {3}, %out: {3}):
    %folded = arith.{8} %in, %out : {3}
    linalg.yield %folded : {3}
  }} -> {5}
)",
              step, combiner.identity, isSum(combiner) ? ".0" : "", element, resultSizes(),
              resultType(element), iterators, inputType(element), combiner.op);
  }

  void printConsumer(Writer& out, std::uint64_t step, const Variant& variant) const {
    const Combiner& combiner = *variant.combiner;
    out.print(R"(  %g{0} = tensor.empty({1}) : {2}
  %s{3} = linalg.generic {{indexing_maps = [#result, #result, #result], iterator_types = [{4}]}}
      ins(%r{0}, %s{0} : {5}, {2}) outs(%g{0} : {2}) {{
  ^bb0(%in: {6}, %state: i32, %out: i32):
    %factor = arith.constant {7} : i32
    %scaled = arith.muli %state, %factor : i32
)",
              step, resultSizes(), resultType("i32"), step + 1,
              isFull ? "" : R"("parallel", "parallel")", resultType(elementOf(combiner)),
              elementOf(combiner), variant.factor);
    if (isSum(combiner))
      out.print("    %whole = arith.fptosi %in : f32 to i32\n");
    out.print(
        "    %next = arith.addi %scaled, {} : i32\n    linalg.yield %next : i32\n  }} -> {}\n",
        isSum(combiner) ? "%whole" : "%in", resultType("i32"));
  }

  std::uint64_t size;
  Random random;
  std::size_t rows;
  std::size_t extent;
  std::size_t body;
  std::string type;
  std::string dynamic;
  bool isOuter;
  bool isFull;
  std::vector<Variant> variants;
};

} // namespace

Family reductionsFamily() {
  return {
      .info = {.name = "reductions",
               .summary = "A runnable chain of reductions with fusable producers and consumers",
               .unit = "reductions",
               .suffix = ".mlir",
               .params = {numberParam("extent", 1024, {1, 1 << 20}, "the extent that is reduced"),
                          numberParam("rows", 8, {1, 1 << 20}, "the input is 4 x rows x extent"),
                          choiceParam("dynamic", {"rows", "extent", "none"},
                                      "the dimension that types do not show"),
                          choiceParam("axis", {"inner", "outer", "full"},
                                      "reduce the last dimension, the first, or all three"),
                          choiceParam("combiner", {"sum", "product", "min", "max", "mixed"},
                                      "one for all, or each in turn"),
                          choiceParam("type", {"f16", "f32"}, "the input's element type"),
                          numberParam("body", 2, {0, 1000}, "further ops in each producer"),
                          numberParam("kernels", 4, {1, 10'000},
                                      "distinct reductions, which the chain cycles through")},
               .opsPerUnit = 27},
      .emit = [](const Shard& shard, Writer& out) { Program(shard).print(out); },
      .check = [](const Shard& shard) { Program(shard).check(); },
      .writeReference =
          [](const Shard& shard, const std::filesystem::path& folder) {
            return Program(shard).evaluate(folder);
          }};
}

} // namespace irfarm::generate
