#include "harness/base/support/text.h"
#include "harness/judge/evidence.h"
#include "harness/model/fields.h"
#include "harness/store/exchange/csv_header.h"
#include "harness/store/exchange/dates.h"
#include "harness/store/exchange/exported.h"

#include <cmath>
#include <fmt/format.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <variant>

namespace irfarm::exchange {

using namespace model;

namespace {

/// An empty text or a value that is not finite is an empty cell.
using Cell = std::variant<std::string, double, bool>;

class Row {
public:
  void set(Column column, Cell cell) { cells[static_cast<std::size_t>(column)] = std::move(cell); }
  void setValue(const Series& series, double value) {
    set(Column::Phase, series.phase);
    set(Column::Metric, nameOf(series.metric));
    set(Column::Value, value);
    set(Column::Unit, series.unit);
    set(Column::Better, series.better());
    set(Column::Precision, nameOf(series.precision));
  }

  std::array<Cell, columnNames.size()> cells;
};

std::string csvLine(const Row& row) {
  std::string line;
  for (const Cell& cell : row.cells) {
    if (const auto* text = std::get_if<std::string>(&cell))
      line += csvCell(*text);
    else if (const auto* number = std::get_if<double>(&cell))
      line += std::isfinite(*number) ? fmt::to_string(*number) : "";
    else
      line += fmt::to_string(std::get<bool>(cell));
    line += &cell == &row.cells.back() ? '\n' : ',';
  }
  return line;
}

using JsonWriter = rapidjson::Writer<rapidjson::StringBuffer>;

void writeObject(JsonWriter& writer, const Row& row) {
  writer.StartObject();
  for (std::size_t index = 0; index < row.cells.size(); ++index) {
    writer.Key(columnNames[index].data(), columnNames[index].size());
    const Cell& cell = row.cells[index];
    if (const auto* text = std::get_if<std::string>(&cell); text && !text->empty())
      writer.String(validUtf8(*text).c_str());
    else if (const auto* number = std::get_if<double>(&cell); number && std::isfinite(*number))
      std::abs(*number) < 0x1p53 && *number == std::trunc(*number)
          ? writer.Int64(static_cast<std::int64_t>(*number))
          : writer.Double(*number);
    else if (const auto* flag = std::get_if<bool>(&cell))
      writer.Bool(*flag);
    else
      writer.Null();
  }
  writer.EndObject();
}

Row rowOf(const Run& run, std::size_t index) {
  const Sample& sample = run.samples[index];
  const Subject& subject = run.subjects[sample.subject];
  const Case& item = run.cases[sample.caseIndex];
  Row row;
  row.set(Column::Run, run.header.id);
  row.set(Column::Suite, run.header.suite);
  row.set(Column::Subject, subject.name);
  row.set(Column::Commit, subject.commit);
  row.set(Column::Date, dateText(subject.date));
  row.set(Column::Workload, run.workloadOf(item).name);
  row.set(Column::Size, item.size > 0 ? static_cast<double>(item.size) : absent);
  row.set(Column::File, item.file);
  row.set(Column::Status, nameOf(sample.status));
  row.set(Column::Message, sample.failure.message);
  row.set(Column::Startup, item.startup);
  row.set(Column::Sample, static_cast<double>(index));
  row.set(Column::Step, nameOf(sample.step));
  row.set(Column::Mode, nameOf(sample.mode));
  row.set(Column::Round, static_cast<double>(sample.round));
  row.set(Column::Shard, static_cast<double>(sample.shard));
  if (sample.head != 0)
    row.set(Column::PairedWith, run.subjects[sample.subject == 0 ? sample.head : 0].name);
  if (sample.machine < run.machines.size()) {
    const Machine& machine = run.machines[sample.machine];
    row.set(Column::Machine, machine.describe());
    row.set(Column::Host, machine.host);
  }
  row.set(Column::Started, dateText(sample.started));
  return row;
}

void forEachRow(const Excerpt& excerpt, const std::function<void(const Row&)>& write) {
  const Run& run = excerpt.run;
  for (std::size_t index = 0; index < run.samples.size(); ++index) {
    const Sample& sample = run.samples[index];
    if (sample.isRetried || !excerpt.subjects[sample.subject] || !excerpt.cases[sample.caseIndex])
      continue;
    Row row = rowOf(run, index);
    std::vector<Reading> readings;
    for (const Metric metric : totalMetrics)
      if (!std::isnan(sample.totals[metric]))
        readings.push_back(
            {run.workloadOf(sample.track()).totalOf(sample.step, metric), sample.totals[metric]});
    readings.insert(readings.end(), sample.readings.begin(), sample.readings.end());
    if (readings.empty())
      write(row);
    for (const Reading& reading : readings) {
      row.setValue(*reading.series, reading.value);
      write(row);
    }
  }
}

} // namespace

void writeTidy(bool isJson, const std::function<const Excerpt*()>& next, const Sink& sink) {
  if (!isJson) {
    sink(fmt::format("{}\n", fmt::join(columnNames, ",")));
    while (const Excerpt* excerpt = next())
      forEachRow(*excerpt, [&](const Row& row) { sink(csvLine(row)); });
    return;
  }
  rapidjson::StringBuffer buffer;
  JsonWriter writer(buffer);
  const auto endLine = [&] {
    buffer.Put('\n');
    sink({buffer.GetString(), buffer.GetSize()});
    buffer.Clear();
  };
  writer.StartObject();
  writer.Key("schema");
  writer.Int(1);
  writer.Key("rows");
  writer.StartArray();
  while (const Excerpt* excerpt = next())
    forEachRow(*excerpt, [&](const Row& row) {
      writeObject(writer, row);
      endLine();
    });
  writer.EndArray();
  writer.EndObject();
  endLine();
}

} // namespace irfarm::exchange
