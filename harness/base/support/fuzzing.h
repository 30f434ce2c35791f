#pragma once

// What the harness's fuzzers share. A crash or any exception that is not allowed is a finding.

#include "harness/base/support/files.h"

#include <cstdlib>

namespace irfarm::fuzzing {

/// For readers that take a path. Each call overwrites the same file.
inline fs::path fileWith(std::string_view bytes) {
  static const TempFolder folder;
  fs::path path = folder.path() / "input";
  // Truncating it in place would make ext4 write it to disk.
  fs::remove(path);
  writeFile(path, bytes);
  return path;
}

/// Whether `action` went through, rather than refusing its input with `Refusal`.
template <class Refusal, class Action>
bool allow(Action action) {
  try {
    action();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

inline void require(bool holds) {
  if (!holds)
    std::abort();
}

} // namespace irfarm::fuzzing
