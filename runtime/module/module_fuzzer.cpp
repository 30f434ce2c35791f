#include "runtime/module/module.h"

using namespace irfarm::module;

/// The bytes are the FlatBuffer alone, or no mutation would get past the checksum.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  ModuleT module;
  try {
    module = deserialize(withHeader({data, size}));
  } catch (const InputError&) {
    return 0;
  }
  deserialize(serialize(module));
  return 0;
}
