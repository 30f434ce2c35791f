#pragma once

#include "harness/suite/suite.h"
#include "harness/suite/table.h"

// The readers of a suite's sections. Each complains through its table, and returns what it could
// read.

namespace irfarm::suite {

/// `[measure]` as written so far. A default `min_samples` gives way to a lower maximum, and a
/// chosen one does not, so the two are kept apart.
struct MeasureSettings {
  Measure measure;
  std::optional<std::uint32_t> chosenMinSamples;
};

const Names& measureKeys();
/// `settings`, overridden by the measure keys that `table` has.
MeasureSettings readMeasure(const Table& table, MeasureSettings settings);
/// Complains of a minimum above the maximum, if `table` set either.
void checkSampleRange(const Table& table, const Measure& measure);

/// With `isFixed`, the subject's own `prefix` is passed over.
Subject readSubject(const Table& table, const std::filesystem::path& folder,
                    const std::filesystem::path& defaultPrefix, bool isFixed = false);
/// Complains of a subject's var or a workload's param whose name cannot be a variable's.
bool checkVariableName(const Table& table, const Node& entry);

/// The entries of an `env` table, expanded.
std::map<std::string, std::string> readEnv(const Table& env, const Variables& known);

Build readBuild(const Table& table, const std::filesystem::path& folder);

/// A workload's `files` and `compile_commands`, sorted and named.
std::vector<InputFile> readInputFiles(const Table& table, const std::filesystem::path& folder);

Nightly readNightly(const Table& table);

/// `suite` has its folder and subjects.
Workload readWorkload(const Table& table, const Suite& suite, const MeasureSettings& defaults);
/// Complains of each `{variable}` in the workload's commands that some subject could not expand.
void checkCommands(const Table& table, const Workload& workload,
                   const std::vector<Subject>& subjects);

} // namespace irfarm::suite
