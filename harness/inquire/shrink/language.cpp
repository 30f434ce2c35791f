#include "harness/inquire/shrink/language.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"

namespace irfarm::shrink {

Language languageOf(const std::filesystem::path& file) {
  const std::string suffix = lowerCase(file.extension().string());
  if (suffix == ".mlir")
    return Language::Mlir;
  if (suffix == ".ll")
    return Language::Llvm;
  if (isAnyOf(suffix, {".i", ".ii", ".c", ".cc", ".cpp", ".cxx"}))
    return Language::C;
  throw InputError("cannot tell the language of " + file.string() +
                   ": shrink reads MLIR (.mlir), LLVM IR (.ll), and preprocessed C (.i, .c) or "
                   "C++ (.ii, .cc, .cpp, .cxx)" +
                   (suffix == ".bc" ? "; llvm-dis turns bitcode into .ll" : ""));
}

std::vector<std::string> idleInputs(Language language) {
  if (language == Language::Mlir)
    return {"", "func.func @main() {\n  return\n}\n"};
  if (language == Language::Llvm)
    return {"", "define i32 @main() {\n  ret i32 0\n}\n"};
  return {"", "int main(void) { return 0; }\n"};
}

} // namespace irfarm::shrink
