#pragma once

#include "harness/store/exchange/csv_rows.h"

#include <array>
#include <optional>

namespace irfarm::exchange {

/// In the order of an export.
enum class Column {
  Run,
  Suite,
  Subject,
  Commit,
  Date,
  Workload,
  Size,
  File,
  Phase,
  Metric,
  Value,
  Unit,
  Better,
  Status,
  Message,
  Machine,
  Precision,
  Startup,
  Sample,
  Step,
  Mode,
  Round,
  Shard,
  PairedWith,
  Host,
  Started,
};

inline constexpr std::array<std::string_view, 26> columnNames{
    "run",     "suite",   "subject",     "commit",  "date",   "workload", "size",
    "file",    "phase",   "metric",      "value",   "unit",   "better",   "status",
    "message", "machine", "precision",   "startup", "sample", "step",     "mode",
    "round",   "shard",   "paired_with", "host",    "started"};

struct CsvHeader {
  CsvRow row;
  char separator;
  std::string_view text; ///< From the header on.
  std::array<std::optional<std::size_t>, columnNames.size()> places;
  std::size_t width = 0; ///< Up to the last column that has a name.
  /// irfarm wrote it. In other files, names such as `run` and `mode` could mean anything.
  bool isExport = false;
  std::string unit;                ///< From a name such as "value (ms)".
  std::vector<std::size_t> others; ///< The places of columns that have no meaning here.

  const std::optional<std::size_t>& placeOf(Column column) const {
    return places[static_cast<std::size_t>(column)];
  }
};

/// The first row that names `workload` and `value`, under any separator. Throws InputError.
CsvHeader findHeader(std::string_view text);

} // namespace irfarm::exchange
