#pragma once

// What files held at one time, so that a later change can be noticed.

#include "harness/base/support/files.h"

#include <map>

namespace irfarm::build {

struct FileFact {
  std::string content; ///< A hash, or a word for what has none. Empty if there was no file.
  std::string stamp;   ///< While it is the same, the file need not be read again.
};

/// By absolute path. A path that ends in a slash stands for the names in that folder.
using FileFacts = std::map<std::string, FileFact>;

FileFact examine(const std::string& path);
bool stillHolds(const std::string& path, const FileFact& fact);

/// When the file last changed in any way, in seconds since 1970, or 0.
double changedAt(const std::string& path);

std::string toText(const FileFacts& facts);
FileFacts factsIn(std::string_view text);

} // namespace irfarm::build
