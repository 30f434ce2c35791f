#pragma once

#include "harness/base/support/claims.h"
#include "harness/base/support/files.h"
#include "harness/model/run.h"
#include "harness/store/format.h"

#include <chrono>
#include <future>
#include <span>

namespace irfarm::store {

/// The append-only record of a run that is still going. Each line is a checksum and a JSON object,
/// so a torn or damaged line costs only itself. Writing throws std::system_error.
class Journal {
public:
  /// Starts a new file with the run's plan.
  static Journal create(const fs::path& path, const model::Run& run);
  /// Opens a journal for more samples, unless another job is writing it.
  static std::optional<Journal> reopen(const fs::path& path);

  void append(const model::Machine& machine);
  /// All or none of them will be read back.
  void append(const std::vector<model::Binary>& binaries);
  void append(std::span<const model::Sample> samples);

private:
  Journal(fs::path path, Descriptor file, Claim claim)
      : path(std::move(path)), file(std::move(file)), claim(std::move(claim)) {}
  void appendLine(const std::string& json);

  fs::path path;
  Descriptor file;
  Claim claim;
  std::chrono::steady_clock::time_point lastSync = std::chrono::steady_clock::now();
  std::future<void> syncing;
};

struct JournalContent {
  model::Run run;
  std::size_t damagedLines = 0; ///< Not counting a last line that was cut short.
};

/// Throws NewerFormat, or another std::exception if the plan is damaged.
JournalContent readJournal(const fs::path& path, Extent extent);

} // namespace irfarm::store
