#include "runtime/devices/gpu_launch.h"

#include "runtime/module/gpu_abi.h"

#include <charconv>
#include <cstdlib>
#include <fmt/core.h>

namespace irfarm::runtime {

namespace gpu = module::gpu;

void checkWorkgroupSizes(const module::ModuleT& module) {
  for (const auto& kernel : module.kernels)
    if (kernel->threads == 0 || kernel->threads % gpu::warpLanes != 0 ||
        kernel->threads > gpu::maxThreads)
      throw module::InputError(
          fmt::format("{} has {} threads, and needs a multiple of {} from {} to {}", kernel->name,
                      kernel->threads, gpu::warpLanes, gpu::warpLanes, gpu::maxThreads));
}

std::uint32_t gridLimit() {
  const char* variable = std::getenv("IRFARM_MAX_WORKGROUPS");
  if (!variable || *variable == '\0')
    return gpu::maxWorkgroups;
  std::string_view text = variable;
  std::uint32_t limit = 0;
  const char* end = std::from_chars(text.begin(), text.end(), limit).ptr;
  if (end != text.end() || limit == 0 || limit > gpu::maxWorkgroups)
    throw module::InputError(fmt::format("IRFARM_MAX_WORKGROUPS is '{}', and must be from 1 to {}",
                                         text, gpu::maxWorkgroups));
  return limit;
}

} // namespace irfarm::runtime
