#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace irfarm {

// XXH3, 64 bits, as `xxhsum -H3` prints it. It detects change and damage, not tampering.
std::uint64_t hashBytes(std::string_view bytes);
/// Reads in constant memory. Throws std::system_error.
std::uint64_t hashFile(const std::filesystem::path& path);
/// Nothing if it cannot be read. Throws only when the machine is short of descriptors or memory.
std::optional<std::uint64_t> tryHashFile(const std::filesystem::path& path);

} // namespace irfarm
