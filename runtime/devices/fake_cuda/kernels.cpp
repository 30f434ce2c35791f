// Modules and launches. PTX is only searched for its kernels; what runs is the kernel of the same
// name in a simt module, the twin.

#include "runtime/devices/fake_cuda/state.h"
#include "runtime/module/gpu_abi.h"

#include <algorithm>
#include <fmt/core.h>
#include <fstream>
#include <sstream>

namespace irfarm::runtime::cuda {

struct Twin {
  explicit Twin(std::string_view bytes) : module(module::deserialize(bytes)), library(module) {}

  module::ModuleT module;
  KernelLibrary library;
};

namespace {

namespace simt = module::simt;

/// The clock is a model: a microsecond for each workgroup, and this for a kernel that finds its
/// stream idle and not held.
constexpr double launchMicroseconds = 5;

int spilledBytes() { return static_cast<int>(setting("IRFARM_FAKE_CUDA_SPILLS", 0)); }

[[noreturn]] void complain(Result result, std::string_view problem) {
  fmt::print(stderr, "fake libcuda: {}\n", problem);
  throw Refusal{result};
}

std::shared_ptr<Twin> loadTwin() {
  const char* path = std::getenv("IRFARM_FAKE_CUDA_TWIN");
  if (!path)
    return nullptr;
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  try {
    return std::make_shared<Twin>(bytes.str());
  } catch (const module::InputError& error) {
    complain(Result::InvalidValue, fmt::format("{}: {}", path, error.what()));
  }
}

ModuleHandle readEntries(std::string_view ptx) {
  constexpr std::string_view keyword = ".entry ";
  ModuleHandle unit;
  std::shared_ptr<Twin> twin = loadTwin();
  for (std::size_t at = 0; (at = ptx.find(keyword, at)) != ptx.npos;) {
    at += keyword.size();
    std::string_view head = ptx.substr(at, ptx.find(')', at) - at);
    unit.functions.push_back({std::string(head.substr(0, head.find('('))),
                              static_cast<std::size_t>(std::ranges::count(head, ',')) + 1, twin});
  }
  return unit;
}

void checkHandle(const ContextHandle& context, Function handle) {
  for (const auto& [unused, unit] : context.modules.live)
    for (const FunctionHandle& function : unit->functions)
      if (&function == handle)
        return;
  throw Refusal{Result::InvalidHandle};
}

const simt::Kernel& twinOf(const FunctionHandle& function, unsigned threads) {
  if (!function.twin || function.twin->module.target != "simt")
    complain(Result::NotSupported, "IRFARM_FAKE_CUDA_TWIN must name a simt module");
  const Twin& twin = *function.twin;
  for (std::uint32_t index = 0; index < twin.module.kernels.size(); ++index) {
    if (twin.module.kernels[index]->name != function.name)
      continue;
    const simt::Kernel& kernel = simtKernel(twin.module, twin.library, index);
    if (kernel.pointers + kernel.scalars != function.parameters ||
        twin.module.kernels[index]->threads != threads)
      complain(Result::InvalidValue,
               fmt::format("{} and its twin differ in parameters or threads", function.name));
    return kernel;
  }
  complain(Result::NotFound, fmt::format("the twin has no {}", function.name));
}

} // namespace

extern "C" {

Result cuModuleLoadDataEx(Module* unit, const void* image, unsigned count, int* options,
                          void** values) {
  return enter(__func__, [&](ContextHandle& context) {
    std::map<int, void*> given;
    for (unsigned number = 0; number < count; ++number)
      given[options[number]] = values[number];
    std::string_view ptx = static_cast<const char*>(image);
    if (ptx.find(".version") == ptx.npos) {
      std::snprintf(static_cast<char*>(given[jitErrorLog]),
                    reinterpret_cast<std::size_t>(given[jitErrorLogBytes]),
                    "line 1: there is no .version directive");
      throw Refusal{Result::InvalidPtx};
    }
    *unit = context.modules.add(readEntries(ptx));
  });
}

Result cuModuleUnload(Module unit) {
  return enter(__func__, [&](ContextHandle& context) { context.modules.remove(unit); });
}

Result cuModuleGetFunction(Function* function, Module unit, const char* name) {
  return enter(__func__, [&](ContextHandle& context) {
    auto& functions = context.modules[unit]->functions;
    auto found = std::ranges::find(functions, name, &FunctionHandle::name);
    require(found != functions.end(), Result::NotFound);
    *function = &*found;
  });
}

Result cuFuncGetAttribute(int* value, int attribute, Function function) {
  return enter(__func__, [&](ContextHandle& context) {
    checkHandle(context, function);
    require(attribute == functionMaxThreads || attribute == functionRegisters ||
            attribute == functionLocalBytes);
    *value = attribute == functionMaxThreads  ? static_cast<int>(module::gpu::maxThreads)
             : attribute == functionRegisters ? 32
                                              : spilledBytes();
  });
}

Result cuLaunchKernel(Function function, unsigned workgroups, unsigned gridY, unsigned gridZ,
                      unsigned threads, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                      Stream stream, void** parameters, void** extra) {
  return enter(__func__, [&](ContextHandle& context) {
    checkHandle(context, function);
    require(workgroups > 0 && threads > 0 && gridY * gridZ * blockY * blockZ == 1);
    require(sharedBytes == 0 && !extra);
    std::vector<simt::Argument> arguments(function->parameters);
    for (std::size_t number = 0; number < arguments.size(); ++number)
      arguments[number].value = *static_cast<const std::uint64_t*>(parameters[number]);
    if (function->name == "irfarm_hold") {
      require(context.find(arguments[0].value, 8)->kind == Allocation::Pinned);
      context.streams[stream]->held = true;
      return;
    }

    const simt::Kernel& kernel = twinOf(*function, threads);
    std::vector<std::shared_ptr<Allocation>> used;
    for (simt::Argument& pointer : std::span(arguments).first(kernel.pointers)) {
      const Allocation& whole = *used.emplace_back(context.find(pointer.value, 1));
      pointer.bytes = whole.address() + whole.bytes.size() - pointer.value;
    }
    // An idle stream has at most the start event and a memset before the kernel.
    bool late = !std::exchange(context.streams[stream]->held, false) && stream->pending.size() <= 2;
    context.enqueue(stream, [=, &context, &kernel, code = *function] {
      for (const auto& allocation : used)
        if (!allocation->usable)
          complain(Result::IllegalAddress, code.name + " uses memory that is not allocated");
      try {
        context.machine.run(kernel, code.name, workgroups, threads, arguments);
      } catch (const SimtViolation& violation) {
        complain(Result::IllegalAddress, violation.what());
      }
      stream->microseconds +=
          (workgroups * (1.0 + spilledBytes())) + (late ? launchMicroseconds : 0);
    });
  });
}
}

} // namespace irfarm::runtime::cuda
