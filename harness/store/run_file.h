#pragma once

// A run as one HDF5 file, laid out as in docs/store.md.

#include "harness/model/run.h"
#include "harness/store/format.h"

#include <filesystem>

namespace irfarm::store {

/// The time to the millisecond, so that ids sort, and a random tail for jobs that start together.
std::string newRunId(double started);

/// By write, sync and rename. Throws std::system_error, and then leaves `path` as it was.
void publishRunFile(const std::filesystem::path& path, const model::Run& run);

/// Throws NewerFormat, or another std::exception if the file is damaged.
model::Run readRunFile(const std::filesystem::path& path, Extent extent);

} // namespace irfarm::store
