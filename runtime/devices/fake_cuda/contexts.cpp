// The driver, its GPUs and their contexts.

#include "runtime/devices/fake_cuda/state.h"

#include <algorithm>
#include <cstring>
#include <fmt/core.h>
#include <mutex>
#include <sstream>

namespace irfarm::runtime::cuda {
namespace {

std::mutex mutex;
bool initialised = false;
std::map<int, ContextHandle> contexts;
thread_local std::vector<Context> current;
std::string injection;
std::uint64_t matchingCalls = 0;
std::uint64_t spins = 0;

/// Every byte of a GPU's UUID is this.
unsigned uuidByte(int gpu) { return (0x11 * (gpu + 1)) % 256; }

std::string uuidOf(int gpu) {
  std::string text = "GPU-";
  for (int byte = 0; byte < 16; ++byte)
    text +=
        fmt::format("{}{:02x}", byte >= 4 && byte <= 10 && byte % 2 == 0 ? "-" : "", uuidByte(gpu));
  return text;
}

/// As in the real driver, the list ends before its first entry that names no GPU.
std::vector<int> visibleGpus() {
  std::vector<int> all(setting("IRFARM_FAKE_GPUS", 1));
  std::ranges::generate(all, [next = 0]() mutable { return next++; });
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!list)
    return all;
  std::vector<int> visible;
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ',');) {
    auto isNamed = [&](int gpu) {
      return entry.starts_with("GPU-") ? uuidOf(gpu).starts_with(entry)
                                       : entry == std::to_string(gpu);
    };
    if (std::ranges::count_if(all, isNamed) != 1)
      break;
    int gpu = *std::ranges::find_if(all, isNamed);
    require(std::ranges::count(visible, gpu) == 0, Result::InvalidDevice);
    visible.push_back(gpu);
  }
  return visible;
}

int gpuOf(int device) {
  require(initialised, Result::NotInitialized);
  std::vector<int> visible = visibleGpus();
  require(device >= 0 && device < std::ssize(visible), Result::InvalidDevice);
  return visible[device];
}

/// Calls that only release something, whose failure leaves a caller nothing to do.
bool releases(std::string_view call) {
  return std::ranges::any_of(std::initializer_list<std::string_view>{"Destroy", "Free", "Unload",
                                                                     "Release", "Current", "Trim",
                                                                     "cuStreamSynchronize"},
                             [&](std::string_view part) { return call.find(part) != call.npos; });
}

void inject(std::string_view call) {
  const char* variable = std::getenv("IRFARM_FAKE_CUDA_FAIL");
  if (std::string_view wanted = variable ? variable : ""; injection != wanted) {
    injection = wanted;
    matchingCalls = 0;
  }
  std::istringstream fields(injection);
  std::string name;
  int result = 0;
  std::uint64_t nth = 0;
  if (!(fields >> name >> result))
    return;
  fields >> nth;
  if (name == "*" ? releases(call) : call != name && call != name + "_v2")
    return;
  require(++matchingCalls != nth && nth != 0, Result{result});
}

} // namespace

void countSpin() { ++spins; }

std::uint64_t setting(const char* variable, std::uint64_t otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::strtoull(text, nullptr, 10) : otherwise;
}

ContextHandle& primaryContext(int device) { return contexts[gpuOf(device)]; }

Result enter(std::string_view call, const std::function<void()>& body) {
  std::scoped_lock lock(mutex);
  try {
    inject(call);
    body();
    return Result::Success;
  } catch (const Refusal& refusal) {
    if (isSticky(refusal.result) && !current.empty())
      current.back()->sticky = refusal.result;
    return refusal.result;
  }
}

Result enter(std::string_view call, const std::function<void(ContextHandle&)>& body) {
  return enter(call, [&] {
    require(initialised, Result::NotInitialized);
    require(!current.empty() && current.back()->references > 0, Result::InvalidContext);
    require(current.back()->sticky == Result::Success, current.back()->sticky);
    body(*current.back());
  });
}

extern "C" {

/// For tests. NVIDIA's driver has no such function.
std::uint64_t irfarmFakeSpins() {
  std::scoped_lock lock(mutex);
  return spins;
}

Result cuDriverGetVersion(int* version) {
  return enter(__func__,
               [&] { *version = static_cast<int>(setting("IRFARM_FAKE_CUDA_VERSION", 13000)); });
}

Result cuInit(unsigned flags) {
  return enter(__func__, [&] {
    require(flags == 0);
    require(!visibleGpus().empty(), Result::NoDevice);
    initialised = true;
  });
}

Result cuGetErrorName(Result result, const char** text) {
  *text = nullptr;
#define IRFARM_NAME(name, original, value, sticky)                                                 \
  if (result == Result::name)                                                                      \
    *text = #original;
  IRFARM_CUDA_RESULTS(IRFARM_NAME)
#undef IRFARM_NAME
  return *text ? Result::Success : Result::InvalidValue;
}

Result cuGetErrorString(Result result, const char** text) {
  Result known = cuGetErrorName(result, text);
  if (*text)
    *text = "an error of the fake driver";
  return known;
}

Result cuDeviceGetCount(int* count) {
  return enter(__func__, [&] {
    require(initialised, Result::NotInitialized);
    *count = static_cast<int>(visibleGpus().size());
  });
}

Result cuDeviceGet(int* device, int ordinal) {
  return enter(__func__, [&] {
    gpuOf(ordinal);
    *device = ordinal;
  });
}

Result cuDeviceGetName(char* name, int length, int device) {
  return enter(__func__, [&] {
    gpuOf(device);
    require(length > 0);
    std::snprintf(name, length, "Fake GPU");
  });
}

// NOLINTNEXTLINE(readability-identifier-naming)
Result cuDeviceGetUuid_v2(void* uuid, int device) {
  return enter(__func__, [&] { std::memset(uuid, static_cast<int>(uuidByte(gpuOf(device))), 16); });
}

Result cuDeviceGetAttribute(int* value, int attribute, int device) {
  return enter(__func__, [&] {
    gpuOf(device);
    const std::uint64_t capability = setting("IRFARM_FAKE_GPU_CAPABILITY", 90);
    std::map<int, std::uint64_t> known{{capabilityMajor, capability / 10},
                                       {capabilityMinor, capability % 10},
                                       {poolsSupported, setting("IRFARM_FAKE_CUDA_POOLS", 1)}};
    require(known.contains(attribute));
    *value = static_cast<int>(known[attribute]);
  });
}

Result cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags) {
  return enter(__func__, [&] {
    require(flags == 0 || flags == contextBlockingSync);
    primaryContext(device).blocks = flags == contextBlockingSync;
  });
}

Result cuDevicePrimaryCtxRetain(Context* context, int device) {
  return enter(__func__, [&] {
    *context = &primaryContext(device);
    ++(*context)->references;
  });
}

Result cuDevicePrimaryCtxRelease_v2(int device) {
  return enter(__func__, [&] {
    ContextHandle& context = primaryContext(device);
    require(context.references > 0, Result::InvalidContext);
    if (--context.references > 0)
      return;
    std::size_t leaks = context.streams.live.size() + context.events.live.size() +
                        context.modules.live.size() + context.allocations.size() +
                        std::ranges::count(current, &context);
    if (leaks > 0 && context.sticky == Result::Success) {
      fmt::print(stderr, "fake libcuda: {} handles outlive their context\n", leaks);
      std::abort();
    }
    context = {};
  });
}

Result cuCtxPushCurrent_v2(Context context) {
  return enter(__func__, [&] {
    auto isIt = [&](const auto& entry) { return &entry.second == context; };
    require(std::ranges::any_of(contexts, isIt) && context->references > 0, Result::InvalidContext);
    current.push_back(context);
  });
}

Result cuCtxPopCurrent_v2(Context* context) {
  return enter(__func__, [&] {
    require(!current.empty(), Result::InvalidContext);
    *context = current.back();
    current.pop_back();
  });
}
}

} // namespace irfarm::runtime::cuda
