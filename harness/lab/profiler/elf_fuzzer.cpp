#include "harness/base/support/fuzzing.h"
#include "harness/lab/profiler/classes.h"
#include "harness/lab/profiler/function_names.h"

using namespace irfarm;

/// A program's tables, and the names of its symbols.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  constexpr std::size_t stride = 97;
  const std::string_view bytes(data, size);
  profiler::ElfFile file(fuzzing::fileWith(bytes));
  for (const auto& [address, name] : profiler::classesOfFunctions(file))
    fuzzing::require(!name.empty());
  for (std::size_t offset = 0; offset < size; offset += stride)
    if (const std::uint64_t address = file.addressOf(offset); file.isCode(address)) {
      file.ruleAt(address);
      file.functionStart(address);
    }
  profiler::isLibraryFunction(
      profiler::functionName(std::string(bytes.substr(0, bytes.find('\0')))));
  return 0;
}
