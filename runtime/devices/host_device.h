#pragma once

#include "runtime/devices/device.h"

namespace irfarm::runtime {

/// Runs workgroups on Kokkos's default host execution space, each launch as a Kokkos Tools kernel.
/// Work finishes before the call that submits it returns. The kernels of all host devices take
/// turns, and copies run beside them.
std::unique_ptr<Device> openHostDevice(const module::ModuleT& module);

/// Starts Kokkos for the rest of the process, unless the application has.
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
