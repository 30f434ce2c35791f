#pragma once

#include "harness/lab/launcher/launcher.h"

#include <map>

namespace irfarm::measure {

bool isMachineCode(const fs::path& program);

/// Linux caches a file in pieces whose size follows how it was written or first read, and maps a
/// whole piece at a time. So two copies of one program can differ by half in peak RSS.
class PageCache {
public:
  /// Has each program that only one of the two launches names read again, in single pages. Files
  /// that cannot be locked or dropped, as on NFS or tmpfs, stay as they are.
  void makeAlike(const launcher::Launch& left, const launcher::Launch& right);

private:
  void reload(const fs::path& program);

  /// Each has a shared lock, which tells the node's other ranks and jobs to leave it cached.
  std::map<fs::path, Descriptor> reloaded;
};

} // namespace irfarm::measure
