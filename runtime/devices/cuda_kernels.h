#pragma once

#include "runtime/devices/cuda_driver.h"

namespace irfarm::runtime::cuda {

/// The kernel `irfarm_hold(gate, ticket)` spins until the 64-bit word at `gate` reaches `ticket`.
/// It gives up after 2^19 cycles, so it can't deadlock when a tool makes launches synchronous.
extern const char* const holdPtx;

/// A module's PTX, compiled by the driver and resident on the GPU.
class Kernels {
public:
  /// Throws module::InputError or Error.
  Kernels(const Gpu& gpu, const module::ModuleT& module);

  Function operator[](std::uint32_t index) const { return functions[index]; }

  Function hold = nullptr;

private:
  Module load(const char* ptx);
  Function find(Module unit, const std::string& name, std::uint32_t threads) const;

  const Gpu& gpu;
  std::vector<Shared<Module>> units;
  std::vector<Function> functions;
};

} // namespace irfarm::runtime::cuda
