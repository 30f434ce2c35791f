#include "runtime/devices/cuda_driver.h"

#include <array>
#include <dlfcn.h>
#include <fmt/core.h>

namespace irfarm::runtime::cuda {
namespace {

[[noreturn]] void refuse(std::string_view reason) {
  throw module::InputError(fmt::format("the module is for cuda, and {}", reason));
}

std::string releaseOf(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

template <typename Entry>
void bind(Entry& entry, void* library, std::string_view symbol) {
  void* address = dlsym(library, std::string(symbol).c_str());
  // Before CUDA 12.8 it has no suffix, and the same parameters.
  if (!address && symbol == "cuEventElapsedTime_v2")
    address = dlsym(library, entry.name);
  if (!address)
    refuse(fmt::format("this machine's libcuda.so.1 lacks {}", symbol));
  entry.attempt = reinterpret_cast<decltype(entry.attempt)>(address);
}

} // namespace

Driver::Driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    refuse(fmt::format("this machine has no NVIDIA driver: {}", dlerror()));
  // First, so that an old driver is called old, and not incomplete.
  bind(cuDriverGetVersion, library, "cuDriverGetVersion");
  Result asked = cuDriverGetVersion.attempt(&version);
  if (asked == Result::Success && version < oldestDriver)
    refuse(fmt::format("the NVIDIA driver is for CUDA {}; it must be {} or later", release(),
                       releaseOf(oldestDriver)));
#define IRFARM_BIND(name, suffix, ...) bind(name, library, #name #suffix);
  IRFARM_CUDA_FUNCTIONS(IRFARM_BIND)
#undef IRFARM_BIND
  Result started = asked == Result::Success ? cuInit.attempt(0) : asked;
  if (started == Result::NoDevice)
    refuse("no GPU is visible; see nvidia-smi and CUDA_VISIBLE_DEVICES");
  if (started != Result::Success)
    refuse(fmt::format("the NVIDIA driver does not start: {}", describe(started)));
}

void Driver::check(Result result, std::string_view call) const {
  if (result == Result::Success)
    return;
  // Any call may return the error of earlier work, so the call's name would mislead.
  if (isSticky(result))
    throw Error(result, fmt::format("the GPU has failed, and this process cannot use it again: {}",
                                    describe(result)));
  throw Error(result, fmt::format("{} failed: {}", call, describe(result)));
}

std::string Driver::describe(Result result) const {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (cuGetErrorName.attempt(result, &name) != Result::Success ||
      cuGetErrorString.attempt(result, &meaning) != Result::Success)
    return fmt::format("CUDA error {}", static_cast<int>(result));
  return fmt::format("{} ({})", meaning, name);
}

std::string Driver::release() const { return releaseOf(version); }

Gpu::Gpu(unsigned ordinal) {
  int count = 0;
  driver.cuDeviceGetCount(&count);
  if (ordinal >= static_cast<unsigned>(count))
    refuse(fmt::format("needs {} GPUs here, but {} visible; see CUDA_VISIBLE_DEVICES",
                       std::uint64_t{ordinal} + 1,
                       count == 1 ? "1 is" : fmt::format("{} are", count)));
  driver.cuDeviceGet(&device, static_cast<int>(ordinal));
  std::array<char, 256> text{};
  driver.cuDeviceGetName(text.data(), static_cast<int>(text.size() - 1), device);
  name = text.data();
  // By default a wait spins, which takes a core from other ranks and counts as CPU time.
  driver.cuDevicePrimaryCtxSetFlags(device, contextBlockingSync);
  Context retained = nullptr;
  driver.cuDevicePrimaryCtxRetain(&retained, device);
  context = {retained, [this](Context) { driver.cuDevicePrimaryCtxRelease.attempt(device); }};
}

Gpu::Scope::Scope(const Gpu& gpu) : gpu(gpu) { gpu.driver.cuCtxPushCurrent(gpu.context.get()); }

Gpu::Scope::~Scope() {
  Context popped = nullptr;
  gpu.driver.cuCtxPopCurrent.attempt(&popped);
}

void Gpu::cleanUp(const std::function<void()>& release) const noexcept {
  if (driver.cuCtxPushCurrent.attempt(context.get()) != Result::Success)
    return;
  release();
  Context popped = nullptr;
  driver.cuCtxPopCurrent.attempt(&popped);
}

int Gpu::attribute(int which) const {
  int value = 0;
  driver.cuDeviceGetAttribute(&value, which, device);
  return value;
}

Shared<Stream> Gpu::createStream() const {
  Stream created = nullptr;
  driver.cuStreamCreate(&created, streamNonBlocking);
  return {created, [this](Stream stream) {
            cleanUp([&] {
              driver.cuStreamSynchronize.attempt(stream);
              driver.cuStreamDestroy.attempt(stream);
            });
          }};
}

std::shared_ptr<void> Gpu::allocatePinned(std::size_t bytes) const {
  void* created = nullptr;
  driver.cuMemHostAlloc(&created, bytes, hostAllocDeviceMap);
  return {created, [this](void* data) { cleanUp([&] { driver.cuMemFreeHost.attempt(data); }); }};
}

} // namespace irfarm::runtime::cuda
