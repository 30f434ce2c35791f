#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "harness/define/generate/reference/npy.h"
#include "harness/define/generate/tensors/plan.h"
#include "harness/define/generate/testing.h"

namespace irfarm::generate {
namespace {

std::string replaced(std::string text, std::size_t at, std::string_view from, std::string_view to) {
  return text.replace(at, from.size(), to);
}

/// Defines `name` as the content of a `.npy` file, and returns its type.
std::string defineConstant(std::string& body, const std::string& name, const fs::path& path,
                           bool dynamic) {
  NpyReader reader(path);
  std::string hex;
  for (std::uint64_t index = 0; index < reader.count(); ++index) {
    const std::uint64_t bits = reader.next();
    for (std::size_t byte = 0; byte < reader.type().bytes; ++byte)
      hex += fmt::format("{:02X}", bits >> (8 * byte) & 0xff);
  }
  const std::string fixed =
      fmt::format("tensor<{}x{}>", fmt::join(reader.shape(), "x"), reader.type().name);
  const std::string type =
      dynamic ? fmt::format("tensor<{}{}>", reader.shape().size() == 1 ? "?x" : "?x?x",
                            reader.type().name)
              : fixed;
  body += fmt::format("{0}_fixed = arith.constant dense<\"0x{1}\"> : {2}\n"
                      "{0} = tensor.cast {0}_fixed : {2} to {3}\n",
                      name, hex, fixed, type);
  return type;
}

/// A function `check`, which counts the `programs` whose results equal the reference's exactly.
std::string withCheck(const ShardSpec& request, const std::vector<std::string>& programs) {
  const TempFolder folder;
  const Reference reference = writeReference(request, folder.path());
  const bool dynamic = programs.front().find("tensor<?") != std::string::npos;
  std::string body =
      "%count0 = arith.constant 0 : i32\n%yes = arith.constant dense<1> : tensor<i32>\n"
      "%no = arith.constant 0 : i32\n";
  std::vector<std::string> inputs, inputTypes;
  for (const fs::path& path : reference.inputs) {
    inputs.push_back(fmt::format("%input{}", inputs.size()));
    inputTypes.push_back(defineConstant(body, inputs.back(), path, dynamic));
  }
  const std::string type = defineConstant(body, "%expected0", reference.expected[0], dynamic);
  defineConstant(body, "%expected1", reference.expected[1], dynamic);
  const ElementType& element = NpyReader(reference.expected[0]).type();

  const std::size_t functionStart = programs.front().find("func.func");
  std::string module = programs.front().substr(0, functionStart);
  for (std::size_t index = 0; index < programs.size(); ++index) {
    module += replaced(programs[index].substr(functionStart), 0, "func.func @" + reference.function,
                       fmt::format("func.func @program{}", index));
    body += fmt::format(R"(
      %results{0}:2 = call @program{0}({2}) : ({3}) -> ({4}, {4})
      %right{0} = linalg.generic {{
          indexing_maps = [#same, #same, #same, #same, affine_map<(i, j) -> ()>],
          iterator_types = ["reduction", "reduction"]}}
          ins(%results{0}#0, %expected0, %results{0}#1, %expected1 : {4}, {4}, {4}, {4})
          outs(%yes : tensor<i32>) {{
        ^bb0(%a: {5}, %b: {5}, %c: {5}, %d: {5}, %sofar: i32):
          %first = {6}, %a, %b : {5}
          %second = {6}, %c, %d : {5}
          %both = arith.andi %first, %second : i1
          %still = arith.select %both, %sofar, %no : i32
          linalg.yield %still : i32
      }} -> tensor<i32>
      %one{0} = tensor.extract %right{0}[] : tensor<i32>
      %count{1} = arith.addi %count{0}, %one{0} : i32
    )",
                        index, index + 1, fmt::join(inputs, ", "), fmt::join(inputTypes, ", "),
                        type, element.name, element.isFloat ? "arith.cmpf oeq" : "arith.cmpi eq");
  }
  return fmt::format("{}func.func @check() -> i32 {{\n{}return %count{} : i32\n}}\n", module, body,
                     programs.size());
}

/// Upstream's lowering and JIT share no code with the evaluator.
class Upstream : public testing::Test {
protected:
  void SetUp() override {
    if (!findProgram("mlir-opt-22") || !findProgram("mlir-runner-22"))
      GTEST_SKIP() << "mlir-opt-22 or mlir-runner-22 is not installed";
  }

  static int countRight(const ShardSpec& request, const std::vector<std::string>& programs) {
    const std::string bufferize =
        "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops "
        "function-boundary-type-conversion=identity-layout-map";
    const ProcessResult lowered =
        runTool({"mlir-opt-22", bufferize, "--convert-linalg-to-loops", "--expand-strided-metadata",
                 "--lower-affine", "--convert-scf-to-cf", "--convert-to-llvm",
                 "--reconcile-unrealized-casts"},
                withCheck(request, programs));
    // Strided copies call into the runner's library.
    const fs::path library = fs::canonical(*findProgram("mlir-runner-22")).parent_path() /
                             "../lib/libmlir_c_runner_utils.so";
    const ProcessResult ran =
        runTool({"mlir-runner-22", "-O0", "-e", "check", "--entry-point-result=i32",
                 "--shared-libs=" + library.string()},
                lowered.output);
    EXPECT_TRUE(lowered.succeeded() && ran.succeeded()) << lowered.error << ran.error;
    return ran.succeeded() ? std::stoi(ran.output) : -1;
  }
};

TEST_F(Upstream, AgreesWithTheReference) {
  const std::vector<Params> variants{
      {{"type", "f16"}, {"rows", "64"}, {"columns", "63"}},
      {{"type", "f32"}},
      {{"type", "f32"}, {"shape", "dynamic"}, {"rows", "1"}},
      {{"type", "f64"}, {"rows", "5"}, {"columns", "5"}},
      {{"type", "i32"}, {"shape", "dynamic"}},
      {{"type", "i64"}, {"columns", "2"}},
  };
  for (std::size_t seed = 0; seed < variants.size(); ++seed) {
    const ShardSpec request{"tensors", 80, seed, 0, 1, variants[seed]};
    EXPECT_EQ(countRight(request, {textOf(request)}), 1) << "variant " << seed;
  }
}

TEST_F(Upstream, AgreesOnAnEmptyShard) {
  const ShardSpec request{"tensors", 1, 0, 1, 2};
  EXPECT_EQ(countRight(request, {textOf(request)}), 1);
}

TEST_F(Upstream, SeesAnErrorInAnyOp) {
  const ShardSpec request{"tensors", 22, 32, 0, 1, {{"rows", "6"}, {"columns", "6"}}};
  const std::string text = textOf(request);
  const std::vector<std::pair<std::string_view, std::string_view>> errors{
      {"%raw = arith.addf", "%raw = arith.subf"},
      {"%raw = arith.subf", "%raw = arith.addf"},
      {"%folded = arith.addf", "%folded = arith.subf"},
      {"arith.cmpf olt", "arith.cmpf oge"},
      {"permutation = [1, 0]", "permutation = [0, 1]"},
      {", %t5 : ", ", %t4 : "},
      {"%trip = %c0", "%trip = %c1"}};
  std::vector<std::string> programs{text};
  for (const auto& [from, to] : errors) {
    ASSERT_GT(occurrences(text, from), 0U) << from;
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + 1))
      programs.push_back(replaced(text, at, from, to));
  }
  EXPECT_EQ(countRight(request, programs), 1);
}

TEST_F(Upstream, RemembersAnErrorInTheFirstOp) {
  const ShardSpec request{"tensors", 200, 0, 0, 1, {{"type", "f16"}}};
  const std::string text = textOf(request);
  const std::string_view op = "%raw = arith.addf";
  EXPECT_EQ(countRight(request, {text, replaced(text, text.find(op), op, "%raw = arith.subf")}), 1);
}

TEST(Tensors, LongProgramsStayBoundedAndVaried) {
  const TempFolder folder;
  const Reference reference =
      writeReference({"tensors", 50'000, 0, 0, 1, {{"type", "f16"}}}, folder.path());
  for (const fs::path& path : reference.expected) {
    NpyReader reader(path);
    std::set<double> values;
    for (std::uint64_t index = 0; index < reader.count(); ++index)
      values.insert(decodeFloat(reader.type(), reader.next()));
    EXPECT_THAT(values, testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(32))));
    EXPECT_GE(values.size(), 30U);
  }
}

TEST(Tensors, TheToleranceIsBelowOneAtTheLargestValue) {
  const TempFolder folder;
  for (const ElementType& type : elementTypes()) {
    Dense tensor({1});
    tensor.values[0] = tensors::modulusOf(type) - 1;
    writeNpy(folder.path() / "a.npy", type, tensor);
    --tensor.values[0];
    writeNpy(folder.path() / "b.npy", type, tensor);
    EXPECT_NE(findMismatch(folder.path() / "a.npy", folder.path() / "b.npy"), std::nullopt)
        << type.name;
  }
}

TEST(Tensors, EveryTypeTakesItsLargestExtent) {
  for (const ElementType& type : elementTypes())
    EXPECT_NO_THROW(validate({.family = "tensors",
                              .params = {{"type", std::string(type.name)},
                                         {"rows", type.name == "f16" ? "64" : "1024"}}}));
}

TEST(Tensors, MixesLeaveOutTheirOps) {
  const auto mix = [](const std::string& name) {
    return textOf({"tensors", 300, 0, 0, 1, {{"mix", name}}});
  };
  for (const std::string_view op : {"scf.for", "scf.if"}) {
    EXPECT_GT(occurrences(mix("all"), op), 0U);
    EXPECT_EQ(occurrences(mix("straight"), op), 0U);
  }
  for (const std::string_view op : {"matmul", "transpose", "reduction", "insert_slice"}) {
    EXPECT_GT(occurrences(mix("straight"), op), 0U);
    EXPECT_EQ(occurrences(mix("elementwise"), op), 0U);
  }
}

} // namespace
} // namespace irfarm::generate
