#include "harness/lab/launcher/gpu_probe.h"

#include "harness/base/support/files.h"
#include "harness/base/support/text.h"

#include <array>
#include <dlfcn.h>
#include <fmt/format.h>
#include <stdexcept>

namespace irfarm::launcher {
namespace {

constexpr int noDevice = 100;       // CUDA_ERROR_NO_DEVICE
constexpr int capabilityMajor = 75; // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
constexpr int capabilityMinor = 76;

class Driver {
public:
  Driver() : library(::dlopen("libcuda.so.1", RTLD_NOW)) {
    if (!library)
      throw std::runtime_error("there is no NVIDIA driver (libcuda.so.1)");
  }

  /// The driver's enums and handles are passed as the plain types that they are in its ABI.
  template <class... Arguments>
#ifdef __clang__
  [[clang::no_sanitize("function")]]
#endif
  void call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library, name));
    if (!function)
      throw std::runtime_error(fmt::format("the NVIDIA driver is too old to have {}", name));
    const int status = function(arguments...);
    if (status == noDevice)
      throw std::runtime_error("the NVIDIA driver sees no GPU");
    if (status != 0)
      throw std::runtime_error(fmt::format("{} failed with CUDA error {}", name, status));
  }

private:
  void* library;
};

} // namespace

std::string probeGpus() {
  const Driver driver;
  int version = 0;
  int count = 0;
  driver.call("cuInit", 0U);
  driver.call("cuDriverGetVersion", &version);
  driver.call("cuDeviceGetCount", &count);
  if (count == 0)
    throw std::runtime_error("the NVIDIA driver sees no GPU");
  std::string text = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
  if (const std::optional<std::string> release = tryReadFile("/sys/module/nvidia/version"))
    text = fmt::format("{} ({})", trim(*release), text);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    std::array<unsigned char, 16> uuid{};
    std::array<char, 256> model{};
    driver.call("cuDeviceGet", &device, ordinal);
    // Unlike the first version, this tells the MIG instances of one GPU apart.
    driver.call("cuDeviceGetUuid_v2", uuid.data(), device);
    driver.call("cuDeviceGetName", model.data(), static_cast<int>(model.size() - 1), device);
    int major = 0;
    int minor = 0;
    driver.call("cuDeviceGetAttribute", &major, capabilityMajor, device);
    driver.call("cuDeviceGetAttribute", &minor, capabilityMinor, device);
    text += fmt::format("\n{:02x} {}{} {}", fmt::join(uuid, ""), major, minor, model.data());
  }
  return text;
}

} // namespace irfarm::launcher
