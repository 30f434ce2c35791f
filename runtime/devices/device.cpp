#include "runtime/devices/device.h"

#include "runtime/devices/host_device.h"

#include <fmt/core.h>

namespace irfarm::runtime {

std::unique_ptr<Device> openDevice(const module::ModuleT& module) {
  if (module.target == "host")
    return openHostDevice(module);
  throw module::InputError(
      fmt::format("the module is for target '{}', and this runtime has only host", module.target));
}

std::uint64_t workgroupCount(const module::KernelT& kernel,
                             std::span<const std::uint64_t> scalars) {
  std::uint64_t count = 1;
  for (const module::GridAxis& axis : kernel.grid) {
    if (axis.slot() >= scalars.size())
      throw module::InputError(fmt::format("the grid of {} reads scalar {} of {}", kernel.name,
                                           axis.slot(), scalars.size()));
    count *= (scalars[axis.slot()] + axis.tile() - 1) / axis.tile();
  }
  return count;
}

void throwIfFaulted(module::Fault fault, std::string_view label) {
  switch (fault) {
  case module::Fault::None:
    return;
  case module::Fault::OutOfBounds:
    throw ExecutionError(fmt::format("{}: an index of tensor.extract is out of range", label));
  case module::Fault::DivisionByZero:
    throw ExecutionError(fmt::format("{}: integer division by zero", label));
  case module::Fault::Assertion:
    throw ExecutionError(fmt::format("{}: a cf.assert failed", label));
  }
}

} // namespace irfarm::runtime
