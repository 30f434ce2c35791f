#include "harness/define/generate/tensors/plan.h"

namespace irfarm::generate::tensors {
namespace {

/// A tensor type, and the `tensor.empty` of it that serves as the destination of ops.
struct Layout {
  std::string type;
  std::string empty;
};

/// The tensor %t`id`.
struct Value {
  std::uint64_t id;
  const Layout* layout;
};

// The arguments of `main` are the first values.
constexpr std::uint64_t firstVector = 2;
constexpr std::uint64_t firstWeights = 4;
constexpr std::uint64_t argumentCount = 6;

/// The indexing map that reads a vector along an axis of the state.
constexpr std::array<std::string_view, 2> alongAxis{"#rows", "#columns"};

class Printer {
public:
  Printer(const Program& program, Writer& out);

  void printEntry(bool endsTransposed);
  void printStep(const Step& step);
  void printReturn();

private:
  std::string extentText(std::size_t extent) const {
    return program.dynamic ? "?" : fmt::to_string(extent);
  }
  std::string matrixType(std::size_t rows, std::size_t columns) const {
    return fmt::format("tensor<{}x{}x{}>", extentText(rows), extentText(columns), element);
  }
  Value fresh(const Layout& layout) { return {nextId++, &layout}; }

  void printEmpty(const Layout& layout, std::string_view dynamicExtents);
  void printMaximum(std::string_view result, std::string_view left, std::string_view right);
  void printBody(const Update& update);
  Value printUpdate(const Update& update, Value target, Value source,
                    std::string_view sourceMap = "#same");
  Value printZeros(const Layout& layout);
  Value printReduction(const Step& step, Value source);
  Value printMatmul(const Step& step, Value source);
  Value printTranspose(Value matrix, const Layout& layout);
  Value printSlice(const Step& step, Value target, Value source);
  void printLoop(const Step& step, Value& target, Value& source);
  Value printBranch(const Step& step, Value target, Value source);

  const Program& program;
  Writer& out;
  std::string_view element;
  char suffix;               ///< Of arith ops: addf or addi.
  std::string_view fraction; ///< Ends a whole number's literal.
  std::string_view lessThan;
  std::string_view indent = "  ";
  std::array<Layout, 2> matrices; ///< As on entry, and transposed.
  std::array<Layout, 2> vectors;  ///< By axis of the inputs.
  std::array<std::string, 2> weightTypes;
  std::array<Value, 2> state;
  std::uint64_t nextId = argumentCount;
};

Printer::Printer(const Program& program, Writer& out)
    : program(program), out(out), element(program.type.name),
      suffix(program.type.isFloat ? 'f' : 'i'), fraction(program.type.isFloat ? ".0" : ""),
      lessThan(program.type.isFloat ? "arith.cmpf olt" : "arith.cmpi slt") {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::size_t extent = program.extents[axis];
    matrices[axis] = {matrixType(extent, program.extents[1 - axis]),
                      fmt::format("%matrix{}", axis)};
    vectors[axis] = {fmt::format("tensor<{}x{}>", extentText(extent), element),
                     fmt::format("%vector{}", axis)};
    weightTypes[axis] = matrixType(extent, extent);
  }
  state = {Value{0, &matrices[0]}, Value{1, &matrices[0]}};
}

void Printer::printEmpty(const Layout& layout, std::string_view dynamicExtents) {
  out.print("  {} = tensor.empty({}) : {}\n", layout.empty, program.dynamic ? dynamicExtents : "",
            layout.type);
}

void Printer::printEntry(bool endsTransposed) {
  out.print("#same = affine_map<(i, j) -> (i, j)>\n"
            "#rows = affine_map<(i, j) -> (i)>\n"
            "#columns = affine_map<(i, j) -> (j)>\n"
            "func.func @main(%t0: {0}, %t1: {0}, %t2: {1}, %t3: {2}, %t4: {3}, %t5: {4})\n"
            "    -> ({5}, {5}) {{\n",
            matrices[0].type, vectors[0].type, vectors[1].type, weightTypes[0], weightTypes[1],
            matrices[endsTransposed ? 1 : 0].type);
  for (int index = 0; index <= 4; ++index)
    out.print("  %c{0} = arith.constant {0} : index\n", index);
  out.print("  %zero = arith.constant 0{0} : {1}\n"
            "  %half = arith.constant {2}{0} : {1}\n",
            fraction, element, program.modulus / 2);
  if (program.type.isFloat)
    out.print("  %modulus = arith.constant {}.0 : {}\n", program.modulus, element);
  else
    out.print("  %mask = arith.constant {} : {}\n", program.modulus - 1, element);
  if (program.dynamic)
    out.print("  %n0 = tensor.dim %t0, %c0 : {0}\n"
              "  %n1 = tensor.dim %t0, %c1 : {0}\n",
              matrices[0].type);
  printEmpty(matrices[0], "%n0, %n1");
  printEmpty(matrices[1], "%n1, %n0");
  printEmpty(vectors[0], "%n0");
  printEmpty(vectors[1], "%n1");
}

// A select, because the float maximum op changed its name after MLIR 16.
void Printer::printMaximum(std::string_view result, std::string_view left, std::string_view right) {
  out.print("{0}  %less = {1}, {2}, {3} : {4}\n"
            "{0}  {5} = arith.select %less, {3}, {2} : {4}\n",
            indent, lessThan, left, right, element, result);
}

/// Computes %raw from %t and %s.
void Printer::printBody(const Update& update) {
  const auto constant = [&](std::string_view name, std::int64_t value) {
    out.print("{}  {} = arith.constant {}{} : {}\n", indent, name, value, fraction, element);
  };
  const auto binary = [&](std::string_view result, std::string_view op, std::string_view operands) {
    out.print("{}  {} = arith.{}{} {} : {}\n", indent, result, op, suffix, operands, element);
  };
  switch (update.kind) {
  case Update::Kind::Scale:
    constant("%factor", update.factor);
    constant("%k", update.constant);
    binary("%term", "mul", "%t, %factor");
    binary("%raw", "add", "%term, %k");
    break;
  case Update::Kind::Add:
    binary("%raw", "add", "%t, %s");
    break;
  case Update::Kind::Subtract:
    constant("%factor", update.factor);
    binary("%term", "mul", "%s, %factor");
    binary("%raw", "sub", "%t, %term");
    break;
  case Update::Kind::Clamp:
    constant("%k", update.constant);
    printMaximum("%term", "%s", "%k");
    binary("%raw", "add", "%t, %term");
    break;
  case Update::Kind::Distance:
    constant("%k", update.constant);
    binary("%gap", "sub", "%s, %k");
    out.print("{}  %term = math.abs{} %gap : {}\n", indent, suffix, element);
    binary("%raw", "add", "%t, %term");
    break;
  }
}

Value Printer::printUpdate(const Update& update, Value target, Value source,
                           std::string_view sourceMap) {
  const Layout& layout = *target.layout;
  const Value result = fresh(layout);
  if (update.kind == Update::Kind::Scale)
    out.print("{0}%t{1} = linalg.generic {{indexing_maps = [#same, #same], "
              "iterator_types = [\"parallel\", \"parallel\"]}}\n"
              "{0}    ins(%t{2} : {3}) outs({4} : {3}) {{\n"
              "{0}^bb0(%t: {5}, %unused: {5}):\n",
              indent, result.id, target.id, layout.type, layout.empty, element);
  else
    out.print("{0}%t{1} = linalg.generic {{indexing_maps = [#same, {2}, #same], "
              "iterator_types = [\"parallel\", \"parallel\"]}}\n"
              "{0}    ins(%t{3}, %t{4} : {5}, {6}) outs({7} : {5}) {{\n"
              "{0}^bb0(%t: {8}, %s: {8}, %unused: {8}):\n",
              indent, result.id, sourceMap, target.id, source.id, layout.type, source.layout->type,
              layout.empty, element);
  printBody(update);
  if (program.type.isFloat)
    out.print("{0}  %ratio = arith.divf %raw, %modulus : {1}\n"
              "{0}  %turns = math.floor %ratio : {1}\n"
              "{0}  %excess = arith.mulf %turns, %modulus : {1}\n"
              "{0}  %wrapped = arith.subf %raw, %excess : {1}\n",
              indent, element);
  else
    out.print("{}  %wrapped = arith.andi %raw, %mask : {}\n", indent, element);
  out.print("{0}  linalg.yield %wrapped : {1}\n{0}}} -> {2}\n", indent, element, layout.type);
  return result;
}

Value Printer::printZeros(const Layout& layout) {
  const Value result = fresh(layout);
  out.print("  %t{0} = linalg.fill ins(%zero : {1}) outs({2} : {3}) -> {3}\n", result.id, element,
            layout.empty, layout.type);
  return result;
}

Value Printer::printReduction(const Step& step, Value source) {
  const Layout& layout = vectors[step.inputAxis(1 - step.axis)];
  const Value zeros = printZeros(layout);
  const Value result = fresh(layout);
  out.print("  %t{0} = linalg.generic {{indexing_maps = [#same, {1}], iterator_types = [{2}]}}\n"
            "      ins(%t{3} : {4}) outs(%t{5} : {6}) {{\n"
            "  ^bb0(%s: {7}, %partial: {7}):\n",
            result.id, alongAxis[1 - step.axis],
            step.axis == 0 ? R"("reduction", "parallel")" : R"("parallel", "reduction")", source.id,
            source.layout->type, zeros.id, layout.type, element);
  if (step.kind == Step::Kind::Sum)
    out.print("    %folded = arith.add{} %partial, %s : {}\n", suffix, element);
  else
    printMaximum("%folded", "%partial", "%s");
  out.print("    linalg.yield %folded : {}\n  }} -> {}\n", element, layout.type);
  return result;
}

Value Printer::printMatmul(const Step& step, Value source) {
  const std::size_t axis = step.inputAxis(1);
  const Value zeros = printZeros(*source.layout);
  const Value result = fresh(*source.layout);
  out.print("  %t{0} = linalg.matmul ins(%t{1}, %t{2} : {3}, {4}) outs(%t{5} : {3}) -> {3}\n",
            result.id, source.id, firstWeights + axis, source.layout->type, weightTypes[axis],
            zeros.id);
  return result;
}

Value Printer::printTranspose(Value matrix, const Layout& layout) {
  const Value result = fresh(layout);
  out.print("  %t{} = linalg.transpose ins(%t{} : {}) outs({} : {}) permutation = [1, 0]\n",
            result.id, matrix.id, matrix.layout->type, layout.empty, layout.type);
  return result;
}

Value Printer::printSlice(const Step& step, Value target, Value source) {
  const std::uint64_t id = nextId;
  const auto& [rows, columns] = step.windows;
  const std::size_t height = program.extents[step.inputAxis(0)] - rows.margin;
  const std::size_t width = program.extents[step.inputAxis(1)] - columns.margin;
  const std::string sizes = program.dynamic ? fmt::format("%height{0}, %width{0}", id)
                                            : fmt::format("{}, {}", height, width);
  if (program.dynamic)
    out.print("  %height{0} = arith.subi %n{1}, %c{2} : index\n"
              "  %width{0} = arith.subi %n{3}, %c{4} : index\n",
              id, step.inputAxis(0), rows.margin, step.inputAxis(1), columns.margin);
  const Layout window{matrixType(height, width), fmt::format("%window{}", id)};
  printEmpty(window, sizes);

  const std::string& wholeType = target.layout->type;
  const auto extract = [&](Value whole, std::size_t row, std::size_t column) {
    const Value part = fresh(window);
    out.print("  %t{} = tensor.extract_slice %t{}[{}, {}] [{}] [1, 1] : {} to {}\n", part.id,
              whole.id, row, column, sizes, wholeType, window.type);
    return part;
  };
  const Value targetPart = extract(target, rows.targetOffset, columns.targetOffset);
  const Value sourcePart = extract(source, rows.sourceOffset, columns.sourceOffset);
  const Value updated = printUpdate(step.first, targetPart, sourcePart);
  const Value result = fresh(*target.layout);
  out.print("  %t{} = tensor.insert_slice %t{} into %t{}[{}, {}] [{}] [1, 1] : {} into {}\n",
            result.id, updated.id, target.id, rows.targetOffset, columns.targetOffset, sizes,
            window.type, wholeType);
  return result;
}

void Printer::printLoop(const Step& step, Value& target, Value& source) {
  const Layout& layout = *target.layout;
  const std::array results{fresh(layout), fresh(layout)};
  const std::array carried{fresh(layout), fresh(layout)};
  out.print("  %t{0}, %t{1} = scf.for %trip = %c0 to %c{2} step %c1\n"
            "      iter_args(%t{3} = %t{4}, %t{5} = %t{6}) -> ({7}, {7}) {{\n",
            results[0].id, results[1].id, step.trips, carried[0].id, target.id, carried[1].id,
            source.id, layout.type);
  indent = "    ";
  const Value first = printUpdate(step.first, carried[0], carried[1]);
  const Value second = printUpdate(step.second, carried[1], first);
  indent = "  ";
  out.print("    scf.yield %t{0}, %t{1} : {2}, {2}\n  }}\n", first.id, second.id, layout.type);
  target = results[0];
  source = results[1];
}

// Two trips take one arm each, so that no op goes unchecked.
Value Printer::printBranch(const Step& step, Value target, Value source) {
  const Layout& layout = *target.layout;
  const Value result = fresh(layout);
  const Value carried = fresh(layout);
  out.print("  %t{0} = scf.for %trip = %c0 to %c2 step %c1 iter_args(%t{1} = %t{2}) -> ({3}) {{\n"
            "    %corner = tensor.extract %t{4}[%c0, %c0] : {3}\n"
            "    %low = {5}, %corner, %half : {6}\n"
            "    %again = arith.cmpi ne, %trip, %c0 : index\n"
            "    %condition = arith.xori %low, %again : i1\n"
            "    %chosen = scf.if %condition -> ({3}) {{\n",
            result.id, carried.id, target.id, layout.type, source.id, lessThan, element);
  indent = "      ";
  const Value first = printUpdate(step.first, carried, source);
  out.print("      scf.yield %t{} : {}\n    }} else {{\n", first.id, layout.type);
  const Value second = printUpdate(step.second, carried, source);
  indent = "  ";
  out.print("      scf.yield %t{0} : {1}\n    }}\n    scf.yield %chosen : {1}\n  }}\n", second.id,
            layout.type);
  return result;
}

void Printer::printStep(const Step& step) {
  constexpr Update add{Update::Kind::Add};
  Value& target = state[step.target];
  Value& source = state[1 - step.target];
  switch (step.kind) {
  case Step::Kind::Elementwise:
    target = printUpdate(step.first, target, source);
    break;
  case Step::Kind::Broadcast: {
    const std::size_t axis = step.inputAxis(step.axis);
    target = printUpdate(add, target, {firstVector + axis, &vectors[axis]}, alongAxis[step.axis]);
    break;
  }
  case Step::Kind::Sum:
  case Step::Kind::Maximum:
    target = printUpdate(add, target, printReduction(step, source), alongAxis[1 - step.axis]);
    break;
  case Step::Kind::Matmul:
    target = printUpdate(add, target, printMatmul(step, source));
    break;
  case Step::Kind::Transpose:
    for (Value& matrix : state)
      matrix = printTranspose(matrix, matrices[step.transposed ? 0 : 1]);
    break;
  case Step::Kind::Slice:
    target = printSlice(step, target, source);
    break;
  case Step::Kind::Loop:
    printLoop(step, target, source);
    break;
  case Step::Kind::Branch:
    target = printBranch(step, target, source);
    break;
  }
}

void Printer::printReturn() {
  out.print("  return %t{0}, %t{1} : {2}, {2}\n}}\n", state[0].id, state[1].id,
            state[0].layout->type);
}

} // namespace

void print(const Program& program, Writer& out) {
  // The result types come first in the text, and depend on every step.
  Planner rehearsal(program);
  while (rehearsal.next()) {
  }

  Printer printer(program, out);
  printer.printEntry(rehearsal.isTransposed());
  Planner planner(program);
  while (const std::optional<Step> step = planner.next())
    printer.printStep(*step);
  printer.printReturn();
}

} // namespace irfarm::generate::tensors
