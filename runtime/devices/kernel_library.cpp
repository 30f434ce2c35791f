#include "runtime/devices/kernel_library.h"

#include <cerrno>
#include <cstring>
#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

namespace irfarm::runtime {
namespace {

[[noreturn]] void fail(std::string_view reason) {
  throw module::InputError(fmt::format("cannot load the module's kernels: {}", reason));
}

} // namespace

KernelLibrary::KernelLibrary(const module::ModuleT& module) {
  if (module.kernels.empty())
    return;
  image.descriptor = memfd_create("irfarm-kernels", MFD_CLOEXEC);
  if (image.descriptor < 0)
    fail(std::strerror(errno));
  for (std::span rest(module.image); !rest.empty();) {
    ssize_t written = write(image.descriptor, rest.data(), rest.size());
    if (written < 0)
      fail(std::strerror(errno));
    rest = rest.subspan(written);
  }
  std::string path = fmt::format("/proc/self/fd/{}", image.descriptor);
  image.handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!image.handle)
    fail(dlerror());
  for (const auto& kernel : module.kernels) {
    void* symbol = dlsym(image.handle, kernel->name.c_str());
    if (!symbol)
      fail(fmt::format("{} is missing", kernel->name));
    kernels.push_back(reinterpret_cast<module::HostKernel>(symbol));
  }
}

KernelLibrary::Image::~Image() {
  if (handle)
    dlclose(handle);
  if (descriptor >= 0)
    close(descriptor);
}

} // namespace irfarm::runtime
