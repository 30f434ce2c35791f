#include "harness/base/support/error.h"
#include "harness/base/support/fuzzing.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/define/generate/shapes/shape.h"
#include "harness/inquire/ab/parameters.h"
#include "harness/inquire/ab/shell_line.h"
#include "harness/inquire/bisect/touched.h"
#include "harness/inquire/hunt/passes.h"
#include "harness/inquire/shrink/cut.h"
#include "harness/inquire/shrink/generated.h"

using namespace irfarm;

namespace {

void readShape(const std::string& text) {
  generate::Shape shape;
  if (!fuzzing::allow<InputError>([&] { shape = generate::parseShape(text); }))
    return;
  fuzzing::require(generate::parseShape(shape.text()) == shape);
  fuzzing::require(
      shrink::generateText({.family = "shape", .size = 2, .params = {{"shape", text}}}, 1 << 24)
          .has_value());
}

void readTypedLine(const std::string& line) {
  fuzzing::allow<InputError>([&] {
    if (ab::needsShell(line))
      ab::inShell(line);
  });
  fuzzing::allow<InputError>([&] { ab::scanOf({.lists = {{"n", line}}}, {"{n}"}); });
  if (const auto words = split(line, ' '); words.size() == 3)
    fuzzing::allow<InputError>([&] {
      ab::scanOf({.ranges = {{"n", std::string(words[0]), std::string(words[1])}},
                  .step = std::string(words[2])},
                 {"{n}"});
    });
}

void cutProgram(const std::string& text, shrink::Language language) {
  const shrink::Tokens tokens(text, language);
  for (const shrink::Structure& structure : shrink::findStructures(tokens)) {
    shrink::unitText(tokens, structure.repeats.front());
    shrink::cutUnits(tokens, structure, 1, structure.count() - 2);
  }
}

} // namespace

/// What users type, and the programs, diffs and listings that commands scan. Each reader gets every
/// input.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string text(data, size);
  const std::string firstLine = text.substr(0, text.find_first_of(std::string("\n\0", 2)));
  readShape(firstLine);
  readTypedLine(firstLine);
  shrink::originOf(text);
  for (const auto language : {shrink::Language::Mlir, shrink::Language::Llvm, shrink::Language::C})
    cutProgram(text, language);
  for (const char* language : {"llvm", "mlir"})
    hunt::passesIn(text, language);
  bisect::touchedIn(text, {"main", "a::b", firstLine});
  secrets::maskedLog(text);
  return 0;
}
