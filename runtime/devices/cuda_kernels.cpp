#include "runtime/devices/cuda_kernels.h"

#include <array>
#include <charconv>
#include <cstring>
#include <fmt/core.h>

namespace irfarm::runtime::cuda {
namespace {

using module::InputError;

void checkCapability(const Gpu& gpu, std::string_view architecture) {
  int needed = 0;
  if (architecture.starts_with("sm_"))
    std::from_chars(architecture.begin() + 3, architecture.end(), needed);
  int actual = 10 * gpu.attribute(capabilityMajor) + gpu.attribute(capabilityMinor);
  if (actual < needed)
    throw InputError(fmt::format("the module needs {} or later, and {} is sm_{}; see --gpu-arch",
                                 architecture, gpu.name, actual));
}

} // namespace

const char* const holdPtx = R"(.version 6.0
.target sm_50
.address_size 64
.visible .entry irfarm_hold(.param .u64 gate, .param .u64 ticket)
{
  .reg .pred %p<2>;
  .reg .u64 %r<5>;
  ld.param.u64 %r0, [gate];
  ld.param.u64 %r1, [ticket];
  cvta.to.global.u64 %r0, %r0;
  mov.u64 %r2, %clock64;
$again:
  ld.volatile.global.u64 %r3, [%r0];
  mov.u64 %r4, %clock64;
  sub.u64 %r4, %r4, %r2;
  setp.lt.u64 %p0, %r3, %r1;
  setp.lt.and.u64 %p1, %r4, 524288, %p0;
  @%p1 bra $again;
  ret;
}
)";

Kernels::Kernels(const Gpu& gpu, const module::ModuleT& module) : gpu(gpu) {
  if (module.kernels.empty())
    return;
  if (module.image.empty() || module.image.back() != 0)
    throw InputError("the module is damaged: its PTX does not end in a NUL");
  checkCapability(gpu, module.architecture);
  Gpu::Scope scope(gpu);
  for (std::size_t start = 0; start < module.image.size();) {
    const char* ptx = reinterpret_cast<const char*>(module.image.data()) + start;
    load(ptx);
    start += std::strlen(ptx) + 1;
  }
  for (const auto& kernel : module.kernels) {
    if (kernel->unit >= units.size())
      throw InputError(fmt::format("the module is damaged: {} is in PTX unit {} of {}",
                                   kernel->name, kernel->unit, units.size()));
    functions.push_back(find(units[kernel->unit].get(), kernel->name, kernel->threads));
  }
  hold = find(load(holdPtx), "irfarm_hold", 1);
}

Module Kernels::load(const char* ptx) {
  const Driver& driver = gpu.driver;
  std::string log(std::size_t{16} << 10, '\0');
  std::array options{jitErrorLog, jitErrorLogBytes};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a number in place of a pointer.
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size())};
  Module loaded = nullptr;
  Result result = driver.cuModuleLoadDataEx.attempt(&loaded, ptx, options.size(), options.data(),
                                                    values.data());
  if (result != Result::Success) {
    std::string message = "cannot load the module's kernels: " + driver.describe(result);
    if (result == Result::UnsupportedPtxVersion)
      message += fmt::format("; the driver, for CUDA {}, is too old for them", driver.release());
    log.resize(std::strlen(log.c_str()));
    throw InputError(log.empty() ? message : fmt::format("{}\n{}", message, log));
  }
  units.emplace_back(loaded, [owner = &gpu](Module unit) {
    owner->cleanUp([&] { owner->driver.cuModuleUnload.attempt(unit); });
  });
  return loaded;
}

/// With lazy loading this is also what loads the kernel, which keeps that out of its first launch.
Function Kernels::find(Module unit, const std::string& name, std::uint32_t threads) const {
  Function function = nullptr;
  Result result = gpu.driver.cuModuleGetFunction.attempt(&function, unit, name.c_str());
  if (result == Result::NotFound)
    throw InputError(fmt::format("cannot load the module's kernels: {} is missing", name));
  gpu.driver.check(result, "cuModuleGetFunction");
  int limit = 0;
  gpu.driver.cuFuncGetAttribute(&limit, functionMaxThreads, function);
  if (threads > static_cast<std::uint32_t>(limit))
    throw InputError(fmt::format("{} has {} threads, and {} can run {} of them", name, threads,
                                 gpu.name, limit));
  return function;
}

} // namespace irfarm::runtime::cuda
