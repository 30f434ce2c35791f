#pragma once

// For comparing the paths that watched processes used, however they spelled them.

#include <filesystem>
#include <set>

namespace irfarm {

/// With links followed as far as it exists, and without a slash at its end.
std::filesystem::path resolved(const std::filesystem::path& path);

/// Whether it is one of `folders`, or below one.
bool isWithinAny(const std::filesystem::path& path, const std::set<std::filesystem::path>& folders);

} // namespace irfarm
