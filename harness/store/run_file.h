#pragma once

// A run as one HDF5 file, laid out as in docs/store.md.

#include "harness/record/record.h"
#include "harness/store/format.h"

#include <filesystem>

namespace irfarm::store {

/// The time to the millisecond, so that ids sort, and a random tail for jobs that start together.
std::string newRunId(double started);

/// By write, sync and rename. Throws std::system_error, and then leaves `path` as it was.
void publishRunFile(const std::filesystem::path& path, const record::Run& run);

/// Throws NewerFormat, or another std::exception if the file is damaged.
record::Run readRunFile(const std::filesystem::path& path, Extent extent);

/// Only what verdicts rest on, with the suite's path and the types of machine. It throws likewise.
record::Run readMeasurements(const std::filesystem::path& path);

} // namespace irfarm::store
