#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace irfarm {

// These stop at `maxBytes`, so that an endless pipe, or a large file that was named by mistake,
// stays out of memory. They throw InputError, in which `kind` says what the limit is for.
std::string readBounded(const std::filesystem::path& path, std::size_t maxBytes,
                        std::string_view kind);
/// As UTF-8, which the file must be.
std::string readBoundedText(const std::filesystem::path& path, std::size_t maxBytes,
                            std::string_view kind);
std::string readBounded(int fd, const std::string& name, std::size_t maxBytes,
                        std::string_view kind);

} // namespace irfarm
