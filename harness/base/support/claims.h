#pragma once

// Locks for a folder that several machines share. On NFS and Lustre flock may be absent, or hold on
// one node only, so a claim is a file, and counts for as long as its owner shows signs of life.

#include "harness/base/support/files.h"

#include <memory>
#include <mutex>

namespace irfarm {

/// Any number may use a thing while one writes it. Evicting excludes all else.
enum class ClaimPurpose { Use, Write, Evict };

class ClaimOwner;

/// Held until it is destroyed, or its process ends in any way.
class Claim {
public:
  Claim() = default;
  Claim(fs::path file, std::shared_ptr<ClaimOwner> owner);
  Claim(Claim&& other) noexcept { *this = std::move(other); }
  Claim& operator=(Claim&& other) noexcept;
  ~Claim();

  explicit operator bool() const { return owner != nullptr; }

private:
  fs::path file;
  std::shared_ptr<ClaimOwner> owner;
};

/// Safe to share between threads. Names must hold no dot.
class Claims {
public:
  explicit Claims(fs::path folder) : folder(std::move(folder)) {}

  /// An empty claim if another's is in the way.
  Claim tryTake(const std::string& name, ClaimPurpose purpose);
  /// Waits. Throws Interrupted once `cancelFd` is readable.
  Claim take(const std::string& name, ClaimPurpose purpose, int cancelFd = -1);

  /// Removes the files of owners that have died.
  void sweep();

private:
  std::shared_ptr<ClaimOwner> currentOwner();

  fs::path folder;
  std::mutex mutex;
  std::weak_ptr<ClaimOwner> owner;
};

} // namespace irfarm
