#include "runtime/devices/device.h"

#include "runtime/devices/cuda_device.h"
#include "runtime/devices/host_device.h"
#include "runtime/devices/simt_device.h"

#include <fmt/core.h>

namespace irfarm::runtime {

std::unique_ptr<Device> openDevice(const module::ModuleT& module, unsigned ordinal) {
  if (module.target == "host")
    return openHostDevice(module);
  if (module.target == "cuda")
    return openCudaDevice(module, ordinal);
  if (module.target == "simt")
    return openSimtDevice(module);
  throw module::InputError(fmt::format(
      "the module is for target '{}', and this runtime has host, cuda and simt", module.target));
}

std::uint64_t workgroupCount(const module::KernelT& kernel,
                             std::span<const std::uint64_t> scalars) {
  auto read = [&](std::uint32_t slot) {
    if (slot >= scalars.size())
      throw module::InputError(
          fmt::format("the grid of {} reads scalar {} of {}", kernel.name, slot, scalars.size()));
    return scalars[slot];
  };
  std::uint64_t count = 1;
  for (const module::GridAxis& axis : kernel.grid)
    count *= (read(axis.slot()) + axis.tile() - 1) / axis.tile();
  for (std::uint32_t slot : kernel.reduced)
    if (std::uint64_t extent = read(slot);
        extent > 0 && __builtin_mul_overflow(count, extent, &count))
      count = UINT64_MAX;
  return count == 0 ? 0 : (count - 1) / kernel.grain + 1;
}

void throwIfFaulted(module::Fault fault, const module::KernelT& kernel, std::string_view label) {
  using enum module::Fault;
  if (fault == None)
    return;
  std::string_view cause = "an index is out of range";
  if (fault == DivisionByZero)
    cause = "integer division by zero";
  if (fault >= FirstAssertion)
    cause = kernel.assertions.at(static_cast<std::size_t>(fault) -
                                 static_cast<std::size_t>(FirstAssertion));
  throw ExecutionError(fmt::format("{}: {}", label, cause));
}

} // namespace irfarm::runtime
