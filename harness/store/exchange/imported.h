#pragma once

// Importing has two stages. A reader turns a file's bytes into *batches* of executions, one batch
// for each subject and commit or date. Then runs.h makes each batch an ordinary run, which the
// judge and the history treat like any other. Every reader is a pure function, and throws
// InputError. exported.h goes the other way.

#include "harness/model/run.h"
#include "harness/store/exchange/words.h"

#include <map>
#include <optional>
#include <string_view>

namespace irfarm::exchange {

/// For one file. docs/limits.md states them.
namespace limits {
inline constexpr std::size_t bytes = std::size_t{128} << 20;
inline constexpr std::size_t lines = 4'000'000;
inline constexpr std::size_t values = 2'000'000;
inline constexpr std::size_t columns = 16'384;
inline constexpr std::size_t batches = 10'000;
/// A run's file pads each text to the longest in its column.
inline constexpr std::size_t nameBytes = 2000;
} // namespace limits

enum class DecimalMark { Point, Comma };
enum class DateOrder { DayFirst, MonthFirst, YearFirst };

/// What the user says of a file that cannot say it itself.
struct Hints {
  std::string encoding = "UTF-8";
  std::string unit;
  std::optional<DecimalMark> decimal;
  std::optional<DateOrder> dateOrder;
};

struct CaseName : model::CaseKey {
  bool startup = false;

  auto operator<=>(const CaseName&) const = default;
};

struct Value {
  std::uint32_t series = 0; ///< An index into Imported::series.
  double value = 0;         ///< Finite, and in the series' unit.
};

/// Becomes one sample.
struct Execution {
  CaseName name;
  model::Step step = model::Step::Command;
  model::Mode mode = model::Mode::Interleaved;
  std::uint32_t shard = 0;
  model::Status status = model::Status::Ok;
  std::string message;
  std::vector<Value> values;
};

/// What tells one run's values from another's. Each part is empty where the file does not say.
struct Origin {
  std::string suite;
  std::string subject;
  std::string run;
  std::string machine; ///< Its type, in words.
  std::string commit;
  std::optional<double> date; ///< Only where it names a point in time, for want of a commit.

  auto operator<=>(const Origin&) const = default;
};

struct Batch {
  Origin origin;
  double date = model::absent; ///< The earliest that it mentions.
  std::vector<Execution> executions;
};

struct Imported {
  std::string format;
  /// What sets it apart from other files: the program that wrote it, or columns with one value.
  std::string label;
  std::vector<model::Series> series;
  std::vector<Batch> batches;     ///< None is empty.
  std::vector<std::string> notes; ///< What was left out or assumed.
};

/// Tells the format by the content. `file` only starts the messages.
Imported readImport(const std::string& file, std::string_view bytes, const Hints& hints = {});

// These take UTF-8.
Imported readCsv(std::string_view text, const Hints& hints = {});
/// Google Benchmark's or hyperfine's.
Imported readJson(std::string_view text);

/// Numbers the series of one file, and holds its values to the limit.
class SeriesTable {
public:
  Value valueOf(const model::Series& series, double value);
  std::vector<model::Series> take() { return std::move(all); }

private:
  std::vector<model::Series> all;
  std::map<model::Series, std::uint32_t> numbers;
  std::size_t count = 0;
};

/// `name`, if it is within the limit.
std::string checkedName(std::string_view name);

} // namespace irfarm::exchange
