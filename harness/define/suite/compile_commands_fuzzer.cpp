#include "harness/base/support/error.h"
#include "harness/base/support/fuzzing.h"
#include "harness/define/suite/compile_commands.h"

using namespace irfarm;

/// An entry whose file is "input" names the database itself, which exists.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  fuzzing::allow<InputError>([&] {
    for (const suite::InputFile& file : suite::readCompileCommands(fuzzing::fileWith({data, size})))
      for (const std::string& word : file.args)
        fuzzing::require(word.find('\0') == std::string::npos);
  });
  return 0;
}
