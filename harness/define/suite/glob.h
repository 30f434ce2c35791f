#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace irfarm::suite {

/// The files that `pattern` names, sorted. A relative pattern starts at `folder`, which is absolute
/// and never itself a pattern. `**` is any number of folders, and follows no link to one. Wildcards
/// skip hidden names. Throws InputError where nothing matches, or a folder cannot be listed.
std::vector<std::filesystem::path> findFiles(const std::filesystem::path& folder,
                                             const std::string& pattern);

} // namespace irfarm::suite
