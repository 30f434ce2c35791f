#pragma once

#include "harness/lab/launcher/launcher.h"

#include <set>

namespace irfarm::measure {

bool isMachineCode(const fs::path& program);

/// Linux caches a file in pieces whose size follows how it was written or first read, and maps a
/// whole piece at a time. So two copies of one program can differ by half in peak RSS.
class PageCache {
public:
  /// Has each program or library that only one side uses read again, in single pages.
  void makeAlike(const std::set<fs::path>& left, const std::set<fs::path>& right);
  /// The same for the programs that they name.
  void makeAlike(const launcher::Launch& left, const launcher::Launch& right);

private:
  void reload(const fs::path& program);

  /// Each has a shared lock, which tells the node's other ranks and jobs to leave it cached.
  std::vector<Descriptor> reloaded;
  std::set<fs::path> seen;
};

} // namespace irfarm::measure
