#include "harness/base/support/error.h"
#include "harness/base/support/hash.h"
#include "harness/base/support/random.h"
#include "harness/define/generate/shapes/shape.h"
#include "harness/define/generate/testing.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace irfarm::generate {
namespace {

using testing::HasSubstr;

std::string programOf(const Shape& shape, std::uint64_t size) {
  return textOf({.family = "shape", .size = size, .params = {{"shape", shape.text()}}});
}

/// So many for each word, among others that are drawn at random.
std::vector<Shape> shapesOf(const std::string& language, int count) {
  const std::vector<WordInfo> words = wordsOf(language);
  Random random(16);
  std::vector<Shape> shapes;
  for (const WordInfo& word : words)
    for (int found = 0; found < count;) {
      Shape shape{language};
      shape.words.resize(1 + random.below(6));
      for (std::string& name : shape.words)
        name = words[random.below(words.size())].name;
      shape.words[random.below(shape.words.size())] = word.name;
      if (faultOf(shape).empty()) {
        shapes.push_back(shape);
        ++found;
      }
    }
  return shapes;
}

TEST(Shapes, MlirOptAcceptsAll) {
  std::string modules;
  for (std::uint64_t size = 0; const Shape& shape : shapesOf("mlir", 30))
    modules += (modules.empty() ? "" : "// -----\n") + programOf(shape, 1 + (size++ % 4));
  for (const char* tool : {"mlir-opt-19", "mlir-opt-22"}) {
    if (!findProgram(tool))
      GTEST_SKIP() << tool << " is not installed";
    const ProcessResult result = runTool({tool, "--split-input-file"}, modules);
    EXPECT_TRUE(result.succeeded()) << tool << ": " << result.error.substr(0, 4000);
  }
}

TEST(Shapes, LlvmAcceptsAll) {
  const TempFolder folder;
  std::vector<std::string> files;
  for (const Shape& shape : shapesOf("llvm", 30))
    writeFile(files.emplace_back(folder.path() / (shape.text() + ".ll")),
              programOf(shape, 1 + (files.size() % 4)));
  for (const char* tool : {"llvm-as-19", "llvm-as-22"}) {
    if (!findProgram(tool))
      GTEST_SKIP() << tool << " is not installed";
    // Starting a process for each is slow, so each release gets a part.
    for (std::size_t at = 0; at < files.size();
         at += std::string_view(tool).ends_with("19") ? 30 : 6) {
      const ProcessResult result = runTool({tool, files[at], "-o", folder.path() / "out"}, "");
      ASSERT_TRUE(result.succeeded()) << tool << " " << files[at] << ": " << result.error;
    }
  }
}

TEST(Shapes, TextGrowsLinearly) {
  for (const std::string& language : shapeLanguages())
    for (const Shape& shape : shapesOf(language, 2)) {
      const std::size_t small = programOf(shape, 200).size();
      // Longer numbers add a little.
      EXPECT_LT(programOf(shape, 800).size(), 5 * small) << shape.text();
    }
}

// A stored finding is only its shape's text, so that must keep its meaning.
TEST(Shapes, BytesArePinned) {
  std::string texts;
  for (const char* text : {"llvm:loop.nest.compare.branch.slot.update", "llvm:float.cycle.helper",
                           "mlir:tensor.shift.map", "mlir:machine.heap.keep", "irf:seq.record"})
    texts += programOf(parseShape(text), 30);
  EXPECT_EQ(fmt::format("{:016x}", hashBytes(texts)), "9ba0996d152cc08c");
}

TEST(Shapes, AFaultIsNamed) {
  for (const auto& [text, message] :
       std::map<std::string, std::string>{{"seq.load", "is no shape"},
                                          {"c:seq", "language cannot be 'c'"},
                                          {"llvm:seq.lod", "did you mean 'load'"},
                                          {"llvm:load", "exactly one"},
                                          {"llvm:seq.nest.loop", "exactly one"},
                                          {"llvm:nest.add", "encloses"},
                                          {"mlir:nest.branch.if", "'branch' needs blocks"},
                                          {"mlir:seq.map", "works on tensor"},
                                          {"irf:functions.record", "as long as the size"}})
    EXPECT_THAT([&] { parseShape(text); }, testing::ThrowsMessage<InputError>(HasSubstr(message)));
}

} // namespace

} // namespace irfarm::generate
