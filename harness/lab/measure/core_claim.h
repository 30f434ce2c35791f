#pragma once

#include "harness/base/support/files.h"
#include "harness/lab/measure/node.h"

namespace irfarm::measure {

/// Holds physical cores against every other irfarm process on the node, whatever its job or user.
/// The claims are locks in one file, so they end with the process. A process has one at a time.
class CoreClaim {
public:
  /// Takes `wanted`, or as many others of `nodeShare` if those are free sooner. Gives up after
  /// `patienceSeconds`. Throws Interrupted once `cancelFd` is readable.
  CoreClaim(const NodeShare& nodeShare, const std::vector<std::uint32_t>& wanted, int cancelFd,
            double patienceSeconds);

  /// The logical CPUs. Empty if it gave up.
  const std::vector<std::uint32_t>& cores() const { return held; }

private:
  bool tryLock(std::uint32_t byte) const;
  void unlock(std::uint32_t byte, std::uint32_t count = 1) const;
  bool tryFreeCores(const NodeShare& nodeShare, const std::vector<std::uint32_t>& wanted);

  Descriptor file;
  std::vector<std::uint32_t> held;
};

} // namespace irfarm::measure
