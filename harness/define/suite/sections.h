#pragma once

#include "harness/define/suite/suite.h"
#include "harness/define/suite/table.h"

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
SubjectSpec readSubject(const Table& table, const std::filesystem::path& folder,
                        const std::filesystem::path& defaultPrefix, bool isFixed = false);
/// Complains of a subject's var or a workload's param whose name cannot be a variable's.
bool checkVariableName(const Table& table, const Node& entry);

/// The entries of an `env` table, expanded.
std::map<std::string, std::string> readEnv(const Table& env, const Variables& known);

Build readBuild(const Table& table, const std::filesystem::path& folder);

/// A workload's `files` and `compile_commands`, sorted and named.
std::vector<InputFile> readInputFiles(const Table& table, const std::filesystem::path& folder,
                                      std::uint32_t replicas);

/// The keys with which an entry of `files` says how to run it.
const Names& callKeys();
Call readCall(const Table& entry, const std::filesystem::path& folder, std::uint32_t replicas);

/// A path as a suite spells it, without a leading {suite_dir}. Throws InputError.
std::string toRelativePath(const Node& value);

Nightly readNightly(const Table& table);
/// `suite` has its subjects.
Hunt readHunt(const Table& table, const Suite& suite, const Measure& measure);

/// `suite` has its folder and subjects.
WorkloadSpec readWorkload(const Table& table, const Suite& suite, const MeasureSettings& defaults);
/// Complains of each `{variable}` in the workload's commands that some subject could not expand.
void checkCommands(const Table& table, const WorkloadSpec& workload,
                   const std::vector<SubjectSpec>& subjects);

} // namespace irfarm::suite
