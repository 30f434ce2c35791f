#pragma once

#include "runtime/devices/device.h"

namespace irfarm::runtime {

/// Runs workgroups on Kokkos's OpenMP or Serial back end, each launch as a Kokkos Tools kernel.
/// Work finishes before the call that submits it returns. The kernels of all host devices take
/// turns, and copies run beside them.
std::unique_ptr<Device> openHostDevice(const module::ModuleT& module);

/// Starts Kokkos for the rest of the process, unless the application has. Throws
/// module::InputError if it was built with CUDA, and there is no GPU.
void startKokkos();

/// A Kokkos Tools region that lasts as long as this object.
class ProfileRegion {
public:
  explicit ProfileRegion(const std::string& name);
  ProfileRegion(const ProfileRegion&) = delete;
  ProfileRegion& operator=(const ProfileRegion&) = delete;
  ~ProfileRegion();
};

} // namespace irfarm::runtime
