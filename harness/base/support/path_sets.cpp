#include "harness/base/support/path_sets.h"

#include "harness/base/support/files.h"

namespace irfarm {

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  return error ? path.lexically_normal() : real.has_filename() ? real : real.parent_path();
}

bool isWithinAny(const fs::path& path, const std::set<fs::path>& folders) {
  for (fs::path each = path; each.has_relative_path(); each = each.parent_path())
    if (folders.contains(each))
      return true;
  return false;
}

} // namespace irfarm
