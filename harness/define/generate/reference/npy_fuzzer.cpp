#include "harness/base/support/fuzzing.h"
#include "harness/define/generate/reference/npy.h"

using namespace irfarm;

/// A file whose header is accepted holds all its elements.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const fs::path path = fuzzing::fileWith({data, size});
  std::optional<generate::NpyReader> reader;
  if (fuzzing::allow<std::runtime_error>([&] { reader.emplace(path); }))
    for (std::uint64_t index = 0; index < reader->count(); ++index)
      reader->next();
  return 0;
}
