#include "runtime/npy/npy.h"

#include <cstdlib>

using namespace irfarm;

/// Whatever is read can be written, and reads back the same.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string written;
  try {
    written = runtime::encodeNpy(runtime::decodeNpy({data, size}));
  } catch (const module::InputError&) {
    return 0;
  }
  if (runtime::encodeNpy(runtime::decodeNpy(written)) != written)
    std::abort();
  return 0;
}
