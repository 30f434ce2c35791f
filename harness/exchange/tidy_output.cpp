#include "harness/exchange/csv_header.h"
#include "harness/exchange/dates.h"
#include "harness/exchange/exported.h"
#include "harness/exchange/totals.h"
#include "harness/judge/evidence.h"
#include "harness/record/fields.h"
#include "harness/support/text.h"

#include <cmath>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace irfarm::exchange {

using namespace record;

namespace {

/// Cells, each as its format spells it.
class Row {
public:
  explicit Row(bool isJson) : isJson(isJson) {}

  void set(Column column, std::string_view text) {
    at(column) = text.empty() ? "" : isJson ? jsonString(text) : csvCell(text);
  }
  void set(Column column, double number) {
    at(column) = std::isfinite(number) ? fmt::format("{}", number) : "";
  }
  void setFlag(Column column, bool flag) { at(column) = flag ? "true" : "false"; }

  void setValue(const Series& series, double value) {
    set(Column::Phase, series.phase);
    set(Column::Metric, series.metric);
    set(Column::Value, value);
    set(Column::Unit, series.unit);
    set(Column::Better, !series.isJudged ? "neither" : series.higherIsBetter ? "higher" : "lower");
    set(Column::Precision, nameOf(series.precision));
  }

  std::string text() const {
    if (!isJson)
      return fmt::format("{}\n", fmt::join(cells, ","));
    std::string object;
    for (std::size_t index = 0; index < cells.size(); ++index)
      object.append(index == 0 ? "{\"" : ", \"")
          .append(columnNames[index])
          .append("\": ")
          .append(cells[index].empty() ? "null" : cells[index]);
    return object + "}";
  }

private:
  std::string& at(Column column) { return cells[static_cast<std::size_t>(column)]; }

  bool isJson;
  std::array<std::string, columnNames.size()> cells;
};

Row rowOf(const Run& run, std::size_t index, bool isJson) {
  const Sample& sample = run.samples[index];
  const Subject& subject = run.subjects[sample.subject];
  const Case& item = run.cases[sample.caseIndex];
  Row row(isJson);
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
  row.setFlag(Column::Startup, item.startup);
  row.set(Column::Sample, static_cast<double>(index));
  row.set(Column::Step, nameOf(sample.step));
  row.set(Column::Mode, nameOf(sample.mode));
  row.set(Column::Round, sample.round);
  row.set(Column::Shard, sample.shard);
  if (sample.head != 0)
    row.set(Column::PairedWith, run.subjects[sample.subject == 0 ? sample.head : 0].name);
  if (sample.machine < run.machines.size()) {
    const Machine& machine = run.machines[sample.machine];
    row.set(Column::Machine,
            machine.cores == 0
                ? machine.cpu
                : fmt::format("{} with {}{}", machine.cpu, countOf(machine.cores, "core"),
                              machine.gpu.empty() ? "" : " and " + machine.gpu));
    row.set(Column::Host, machine.host);
  }
  row.set(Column::Started, dateText(sample.started));
  return row;
}

} // namespace

std::string jsonString(std::string_view text) { return nlohmann::json(validUtf8(text)).dump(); }

TidyWriter::TidyWriter(Format format, Sink sink) : format(format), sink(std::move(sink)) {
  this->sink(format == Format::Json ? R"({"schema": 1, "rows": [)"
                                    : fmt::format("{}\n", fmt::join(columnNames, ",")));
}

void TidyWriter::add(const Excerpt& excerpt) {
  const Run& run = excerpt.run;
  for (std::size_t index = 0; index < run.samples.size(); ++index) {
    const Sample& sample = run.samples[index];
    if (sample.isRetried || !excerpt.subjects[sample.subject] || !excerpt.cases[sample.caseIndex])
      continue;
    Row row = rowOf(run, index, format == Format::Json);
    bool isWritten = false;
    const auto write = [&] {
      if (format == Format::Json)
        sink(isEmpty ? "\n" : ",\n");
      sink(row.text());
      isEmpty = false;
      isWritten = true;
    };
    const bool isSimulated = run.workloadOf(sample.track()).cachegrind;
    for (const auto& [metric, unit, member] : totals)
      if (!std::isnan(sample.*member)) {
        row.setValue({judge::totalPhase(sample.step), std::string(metric), std::string(unit), false,
                      isSimulated ? Precision::Exact : Precision::Averaged},
                     sample.*member);
        write();
      }
    for (const Reading& reading : sample.readings) {
      row.setValue(*reading.series, reading.value);
      write();
    }
    if (!isWritten)
      write();
  }
}

void TidyWriter::finish() {
  if (format == Format::Json)
    sink("\n]}\n");
}

} // namespace irfarm::exchange
