#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace irfarm {

// XXH3, 64 bits, as `xxhsum -H3` prints it. It detects change and damage, not tampering.
std::uint64_t hashBytes(std::string_view bytes);
/// Reads in constant memory. Throws std::system_error.
std::uint64_t hashFile(const std::filesystem::path& path);

} // namespace irfarm
