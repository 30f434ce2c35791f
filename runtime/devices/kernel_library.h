#pragma once

#include "runtime/module/module.h"

namespace irfarm::runtime {

/// A module's shared object, loaded from memory. Its kernels die with it.
class KernelLibrary {
public:
  /// Throws module::InputError.
  explicit KernelLibrary(const module::ModuleT& module);

  [[nodiscard]] module::HostKernel kernel(std::uint32_t index) const { return kernels[index]; }

private:
  struct Image {
    Image() = default;
    Image(const Image&) = delete;
    Image& operator=(const Image&) = delete;
    ~Image();

    /// It stays open, because the loader tells libraries apart by a path that holds its number.
    int descriptor = -1;
    void* handle = nullptr;
  };

  Image image;
  std::vector<module::HostKernel> kernels;
};

} // namespace irfarm::runtime
