#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/model/fields.h"
#include "harness/store/exchange/csv_table.h"
#include "harness/store/exchange/dates.h"
#include "harness/store/exchange/numbers.h"
#include "harness/store/exchange/units.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>
#include <utility>

namespace irfarm::exchange {
namespace {

using model::Status;

template <class Enum>
Enum named(std::string_view cell) {
  const auto names = model::namesOf(Enum{});
  const std::string word = folded(cell);
  for (std::size_t index = 0; index < names.size(); ++index)
    if (folded(names[index]) == word)
      return static_cast<Enum>(index);
  throw InputError(fmt::format("{} is none of {}", cited(cell), fmt::join(names, ", ")));
}

Status statusOf(std::string_view cell) {
  const std::string word = folded(cell);
  if (isAnyOf(word, {"", "pass", "passed", "success"}))
    return Status::Ok;
  if (isAnyOf(word, {"fail", "failure", "error", "crash"}))
    return Status::Failed;
  return word == "skipped" ? Status::NoInput : named<Status>(cell);
}

constexpr std::size_t longestLabel = 100;
constexpr std::size_t mostLabels = 16;

/// Whether a column of that name counts repetitions, or says more of one.
bool describesOneSample(std::string_view title) {
  const std::string name = folded(title);
  constexpr std::array parts{"run",     "iter",  "rep",  "trial",   "sample", "round",
                             "attempt", "seed",  "note", "comment", "remark", "time",
                             "date",    "host",  "user", "rss",     "mem",    "dev",
                             "err",     "count", "url",  "log"};
  return isAnyOf(name, {"#", "i", "no", "nr", "id", "idx", "index", "row", "pid", "job", "min",
                        "max", "mean", "median"}) ||
         std::ranges::any_of(parts, [&](const char* part) {
           return name.starts_with(part) || name.ends_with(part);
         });
}

/// Rows that were passed over for one reason.
struct Tally {
  std::size_t count = 0;
  std::size_t first = 0;

  void add(std::size_t line) { first = count++ == 0 ? line : first; }
};

class CsvReader : CsvTable {
public:
  CsvReader(std::string_view text, const Hints& hints)
      : CsvTable(text), hints(hints), decimal(hints.decimal), dateOrder(hints.dateOrder) {}

  Imported read() && {
    for (const std::size_t place : header.isExport ? std::vector<std::size_t>() : header.others)
      if (!describesOneSample(header.row.cells[place]) && labels.size() < mostLabels)
        labels[place];
    forEachRow([&] {
      noteColumnFormats();
      if (!labels.empty())
        noteLabelColumns();
    });
    for (const auto& [place, label] : labels)
      if (label.isName && label.isConstant && !label.firstByCase.empty())
        result.label +=
            fmt::format("{}{}={}", result.label.empty() ? "" : " ", trim(header.row.cells[place]),
                        label.firstByCase.begin()->second);
    std::erase_if(labels,
                  [](const auto& each) { return !each.second.isName || !each.second.differs; });
    lastDate.first.clear();
    forEachRow([&] { addRow(); });
    if (result.batches.empty())
      throw InputError(
          fmt::format("no row below the header on line {} has a value", header.row.line));
    if (unitless.count > 0 && hasOtherTimeUnit)
      throw InputError(fmt::format("line {}: the time has no unit, and others are not in seconds; "
                                   "fill it in, or give --unit",
                                   unitless.first));
    note(unitless, "without a unit, read as seconds (--unit names another)");
    note(totals, "named like a footer, taken as a workload");
    note(blank, "without a value, left out");

    std::array<std::vector<std::string>, 2> others;
    for (const std::size_t place : header.others)
      others[labels.contains(place)].push_back(cited(trim(header.row.cells[place])));
    for (const bool isLabel : {false, true})
      if (!others[isLabel].empty())
        result.notes.push_back(briefMessage(fmt::format(
            "{}: {} {}",
            isLabel ? "taken as part of each case's name, since rows differ there"
                    : "not read, so rows that differ only there are samples of one case",
            others[isLabel].size() == 1 ? "column" : "columns", fmt::join(others[isLabel], ", "))));
    result.series = table.take();
    return std::move(result);
  }

private:
  /// The executions of one case in one batch. The nth value of each series goes to the nth.
  struct Repeats {
    std::vector<std::size_t> executions;
    std::map<std::pair<std::string, model::Metric>, std::pair<std::uint32_t, std::size_t>> series;
  };

  struct Label {
    bool isName = true;
    bool differs = false;
    bool isConstant = true;
    std::map<std::string, std::string> firstByCase;
  };

  /// Settles the decimal mark and the order of dates, from the first cell that allows only one.
  void noteColumnFormats() {
    if (!dateOrder && std::exchange(lastDate.first, cell(Column::Date)) != cell(Column::Date))
      dateOrder = orderShownBy(cell(Column::Date));
    if (const Number number = readNumber(cell(Column::Value));
        !decimal && number.readings[0].has_value() != number.readings[1].has_value()) {
      decimal = number.with(DecimalMark::Point) ? DecimalMark::Point : DecimalMark::Comma;
      decimalLine = row->line;
    }
    hasCommits |= !cell(Column::Commit).empty();
    hasDates |= !isBlank(cell(Column::Date));
  }

  double valueOf(const Number& number) {
    const std::string_view text = cell(Column::Value);
    // Commas between cells mean that a point is a decimal one.
    if (!decimal && number.isAmbiguous() &&
        (header.separator != ',' || text.find(',') != std::string_view::npos))
      throw InputError(fmt::format("{} could be {} or {}; give --decimal point or --decimal comma",
                                   cited(text), *number.readings[0], *number.readings[1]));
    if (const std::optional<double>& value = number.with(decimal.value_or(DecimalMark::Point)))
      return *value;
    if (!number.readings[0] && !number.readings[1])
      throw InputError(cited(text) + " is not a finite number such as 1234.5 or 1.234,5");
    throw InputError(
        fmt::format("{} does not fit the decimal {} of {}", cited(text),
                    decimal == DecimalMark::Point ? "point" : "comma",
                    hints.decimal ? "--decimal" : fmt::format("line {}", decimalLine)));
  }

  /// Finds the columns without a meaning here that tell apart rows which would else be pooled, as
  /// `threads` or `target` do.
  void noteLabelColumns() {
    std::string key;
    for (const std::optional<std::size_t>& place : header.places)
      if (place && place != header.placeOf(Column::Value) &&
          place != header.placeOf(Column::Unit) && place != header.placeOf(Column::Status) &&
          place != header.placeOf(Column::Message) &&
          (place != header.placeOf(Column::Date) || cell(Column::Commit).empty()))
        key.append(textAt(*place)).push_back('\0');
    for (auto& [place, label] : labels) {
      const std::string_view text = textAt(place);
      // A column of fractions holds another measurement, and one of clock times says when a row was
      // taken. Neither is a name.
      label.isName &= text.size() <= longestLabel &&
                      (text.find_first_not_of("0123456789 .,:-+/TZe%") != std::string_view::npos ||
                       text.find_first_not_of("0123456789") == std::string_view::npos);
      label.isConstant &= label.firstByCase.empty() || label.firstByCase.begin()->second == text;
      label.differs |=
          label.isName && label.firstByCase.try_emplace(key, text).first->second != text;
    }
  }

  std::string_view textAt(std::size_t place) const {
    return place < row->cells.size() ? trim(row->cells[place]) : "";
  }

  std::size_t batchOfRow() {
    Origin origin{name(Column::Suite), name(Column::Subject), name(Column::Run),
                  name(Column::Machine), name(Column::Commit)};
    if (origin.commit.empty() && hasCommits && !header.isExport)
      throw InputError("it is empty, and other rows have a commit");
    const std::string_view text = cell(Column::Date);
    if (std::exchange(lastDate.first, text) != text)
      lastDate.second = isBlank(text) ? model::absent : readDate(text, dateOrder);
    const double date = lastDate.second;
    if (origin.commit.empty() && !std::isnan(date))
      origin.date = date;
    else if (origin.commit.empty() && hasDates && !header.isExport)
      throw InputError("it is empty, and other rows have a date");
    const auto [place, isNew] = batches.try_emplace(origin, batches.size());
    if (batches.size() > limits::batches)
      throw InputError(
          fmt::format("the file has more than {} commits or dates; split it", limits::batches));
    if (isNew)
      result.batches.push_back({origin});
    result.batches[place->second].date = std::fmin(result.batches[place->second].date, date);
    return place->second;
  }

  Execution executionOfRow() {
    Execution execution{{{name(Column::Workload)}}};
    if (execution.name.workload.empty())
      throw InputError(
          "it is empty; every row needs its workload, so remove totals and unmerge cells");
    for (const auto& [place, label] : labels)
      execution.name.workload = checkedName(fmt::format(
          "{} {}={}", execution.name.workload, trim(header.row.cells[place]), textAt(place)));
    if (!isBlank(cell(Column::Size)))
      execution.name.size = readWholeNumber(cell(Column::Size));
    execution.name.file = name(Column::File);
    execution.status = statusOf(cell(Column::Status));
    if (execution.status != Status::Ok)
      execution.message =
          briefMessage(cell(cell(Column::Message).empty() ? Column::Status : Column::Message));
    execution.name.startup = folded(cell(Column::Startup)) == "true";
    if (header.placeOf(Column::Step))
      execution.step = named<model::Step>(cell(Column::Step));
    if (!cell(Column::Mode).empty())
      execution.mode = named<model::Mode>(cell(Column::Mode));
    if (header.placeOf(Column::Shard)) {
      const std::uint64_t shard = readWholeNumber(cell(Column::Shard));
      if (shard >= limits::values)
        throw InputError(fmt::format("a case has under {} shards", limits::values));
      execution.shard = static_cast<std::uint32_t>(shard);
    }
    return execution;
  }

  Measure measureOfRow(std::string_view suffix) {
    const std::string phase = name(Column::Phase);
    const std::string metric = name(Column::Metric);
    std::string unit = name(Column::Unit);
    if (!header.isExport && !unit.empty() &&
        unit.find_first_not_of("0123456789.") == std::string::npos)
      throw InputError(cited(unit) + " is no unit; a number that holds a comma needs quotes");
    for (const std::string_view other : {suffix, std::string_view(header.unit)})
      if (unit.empty())
        unit = checkedName(other);
      else if (!other.empty() && folded(other) != folded(unit))
        throw InputError(fmt::format("the value is in both {} and {}", cited(unit), cited(other)));
    if (unit.empty())
      unit = hints.unit;
    // A subject's counter keeps the unit that the subject gave it.
    Measure measure = header.isExport && isAnyOf(metric, {"counter", "skipped", "error"})
                          ? Measure{{phase, model::Metric(metric), unit}}
                          : measureOf(phase, metric, unit);
    if (!suffix.empty() && metric.empty() && measure.series.unit == suffix &&
        measure.series.metric == metrics::counter && suffix.find('/') == std::string_view::npos)
      throw InputError(fmt::format("{} after the number is no known unit", cited(suffix)));
    if (measure.series.unit == "s" && measure.series.metric != metrics::counter) {
      if (unit.empty())
        unitless.add(row->line);
      hasOtherTimeUnit |= measure.times != measure.over;
    }
    if (const std::string better = folded(cell(Column::Better)); !better.empty()) {
      if (!isAnyOf(better, {"lower", "higher", "neither"}))
        throw InputError(cited(better) + " is neither lower nor higher");
      measure.series.higherIsBetter = better == "higher";
      measure.series.isJudged = better != "neither";
    }
    if (header.placeOf(Column::Precision))
      measure.series.precision = named<model::Precision>(cell(Column::Precision));
    return measure;
  }

  void addRow() {
    const bool hasValue = !isBlank(cell(Column::Value));
    const Number number = readNumber(cell(Column::Value));

    if (!hasValue && statusOf(cell(Column::Status)) == Status::Ok)
      return blank.add(row->line);

    if (!header.isExport && row->cells.front().starts_with("# "))
      throw InputError("the row starts like a comment, which CSV does not have; remove it");
    Execution execution = executionOfRow();
    if (!header.isExport &&
        isAnyOf(folded(execution.name.workload), {"total", "sum", "average", "mean"}))
      totals.add(row->line);
    const std::size_t batch = batchOfRow();
    std::vector<Execution>& executions = result.batches[batch].executions;
    if (!hasValue)
      return executions.push_back(std::move(execution));

    const double given = valueOf(number);
    const Measure measure = measureOfRow(number.unit);
    current = Column::Value;
    if (given < 0 && measure.series.metric != metrics::counter && !header.isExport)
      throw InputError(fmt::format("{} cannot be negative", measure.series.metric == metrics::memory
                                                                ? "memory"
                                                                : "a time or count"));
    const Value value = table.valueOf(measure.series, measure.convert(given));
    const std::size_t place = placeFor(batch, execution, measure.series, value);
    if (place == executions.size())
      executions.push_back(std::move(execution));
    executions[place].values.push_back(value);
  }

  /// The execution that a value belongs to, which may be the next new one.
  std::size_t placeFor(std::size_t batch, const Execution& execution, const model::Series& series,
                       Value value) {
    const std::size_t next = result.batches[batch].executions.size();
    if (header.isExport) {
      auto& [place, seen] = samples[{batch, execution.name, readWholeNumber(cell(Column::Sample))}];
      place = seen.empty() ? next : place;
      if (!seen.insert(value.series).second)
        throw InputError("an earlier row has this value of this sample");
      return place;
    }
    if (execution.status != Status::Ok)
      return next;
    Repeats& own = repeats[{batch, execution.name}];
    auto& [number, seen] =
        own.series.try_emplace({series.phase, series.metric}, value.series, 0).first->second;
    if (number != value.series)
      throw InputError(fmt::format("an earlier row has {} of this case in another unit or "
                                   "direction; tell them apart in a column 'metric'",
                                   cited(series.phase)));
    if (seen == own.executions.size())
      own.executions.push_back(next);
    return own.executions[seen++];
  }

  void note(Tally tally, std::string_view what) {
    if (tally.count > 0)
      result.notes.push_back(fmt::format("{} {}; the first is on line {}",
                                         countOf(tally.count, "row"), what, tally.first));
  }

  const Hints& hints;

  std::optional<DecimalMark> decimal;
  std::size_t decimalLine = 0;
  std::optional<DateOrder> dateOrder;
  std::pair<std::string, double> lastDate{"", model::absent}; ///< Rows mostly repeat it.
  bool hasCommits = false;
  bool hasDates = false;

  Imported result{.format = "CSV"};
  SeriesTable table;
  std::map<Origin, std::size_t> batches;
  std::map<std::pair<std::size_t, CaseName>, Repeats> repeats;
  /// An export numbers its samples. Each has its execution, and the series that it has so far.
  std::map<std::tuple<std::size_t, CaseName, std::uint64_t>,
           std::pair<std::size_t, std::set<std::uint32_t>>>
      samples;
  std::map<std::size_t, Label> labels; ///< By place.

  bool hasOtherTimeUnit = false;
  Tally unitless, blank, totals;
};

} // namespace

Imported readCsv(std::string_view text, const Hints& hints) {
  return CsvReader(text, hints).read();
}

} // namespace irfarm::exchange
