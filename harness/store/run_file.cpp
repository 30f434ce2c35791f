#include "harness/store/run_file.h"

#include "harness/base/support/files.h"
#include "harness/model/fields.h"
#include "harness/store/h5_file.h"

#include <map>

namespace irfarm::store {

using namespace model;

namespace {

struct ReadingRow {
  std::uint64_t sample = 0;
  std::uint32_t series = 0;
  double value = 0;
};

constexpr auto fieldsOf(const ReadingRow*) {
  return std::tuple{field("sample", &ReadingRow::sample), field("series", &ReadingRow::series),
                    field("value", &ReadingRow::value, "see /series/unit")};
}

struct FailureRow : Failure {
  std::uint64_t sample = 0;
};

constexpr auto fieldsOf(const FailureRow*) {
  return std::tuple_cat(std::tuple{field("sample", &FailureRow::sample)},
                        model::fieldsOf(static_cast<const Failure*>(nullptr)));
}

/// Enumerators are stored by name, and booleans as 0 and 1.
template <class Value>
using Stored =
    std::conditional_t<HasNames<Value>, std::string,
                       std::conditional_t<std::is_same_v<Value, bool>, std::uint8_t, Value>>;

template <class Row, class Each>
h5::Column gather(const std::vector<Row>& rows, const Each& each) {
  using Value = typename Each::Type;
  std::vector<Stored<Value>> values;
  values.reserve(rows.size());
  for (const Row& row : rows) {
    if constexpr (HasNames<Value>)
      values.push_back(nameOf(each.in(row)));
    else
      values.push_back(each.in(row));
  }
  return values;
}

/// Fills one member of every row from the column that `read` gives. The first sets their number.
template <class Row, class Each, class Read>
void scatter(std::optional<std::vector<Row>>& rows, const Each& each, Read read) {
  using Value = typename Each::Type;
  h5::Column column = std::vector<Stored<Value>>();
  read(column);
  auto& values = std::get<std::vector<Stored<Value>>>(column);
  if (!rows)
    rows.emplace(values.size());
  if (values.size() != rows->size())
    throw std::runtime_error("the columns of a table differ in length");
  for (std::size_t index = 0; index < values.size(); ++index) {
    if constexpr (HasNames<Value>)
      each.in((*rows)[index]) = fromName<Value>(values[index]);
    else
      each.in((*rows)[index]) = std::move(values[index]);
  }
}

h5::Column text(const char* value) { return std::vector<std::string>{value}; }

template <class Row>
void writeTable(h5::File& file, const std::string& group, const std::vector<Row>& rows) {
  forEachField<Row>([&](const auto& each) {
    const std::string path = group + "/" + each.name;
    file.writeColumn(path, gather(rows, each));
    if (each.unit)
      file.writeAttribute(path, "unit", text(each.unit));
  });
}

template <class Row>
void readTable(const h5::File& file, const std::string& group, std::vector<Row>& table) {
  std::optional<std::vector<Row>> rows;
  forEachField<Row>([&](const auto& each) {
    const std::string path = group + "/" + each.name;
    if (!each.mayBeAbsent || file.has(path))
      scatter(rows, each, [&](h5::Column& column) { file.readColumn(path, column); });
  });
  table = std::move(*rows);
}

void writeHeader(h5::File& file, const Header& header) {
  file.writeAttribute("/", "format", text("irfarm run"));
  file.writeAttribute("/", "format_version", std::vector{formatVersion});
  // Not as attributes, since HDF5 has no checksum for a long one.
  writeTable(file, "run", std::vector{header});
}

Header readHeader(const h5::File& file) {
  h5::Column version = std::vector<std::uint64_t>();
  file.readAttribute("/", "format_version", version);
  requireKnownFormat(std::get<std::vector<std::uint64_t>>(version).at(0));
  std::vector<Header> headers;
  readTable(file, "run", headers);
  return headers.at(0);
}

void writeSamples(h5::File& file, const std::vector<Sample>& samples) {
  std::vector<Series> series;
  std::map<const Series*, std::uint32_t> numbers;
  std::vector<ReadingRow> readings;
  std::vector<FailureRow> failures;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    for (const Reading& reading : samples[index].readings) {
      const auto [place, isNew] = numbers.try_emplace(reading.series, series.size());
      if (isNew)
        series.push_back(*reading.series);
      readings.push_back({index, place->second, reading.value});
    }
    if (samples[index].hasFailure())
      failures.push_back({samples[index].failure, index});
  }
  writeTable(file, "samples", samples);
  writeTable(file, "series", series);
  writeTable(file, "readings", readings);
  writeTable(file, "failures", failures);
}

void readReadings(const h5::File& file, std::vector<Sample>& samples) {
  std::vector<Series> series;
  std::vector<ReadingRow> readings;
  readTable(file, "series", series);
  readTable(file, "readings", readings);
  std::vector<const Series*> interned(series.size());
  std::ranges::transform(series, interned.begin(), intern);
  std::vector<std::uint32_t> counts(samples.size());
  for (const ReadingRow& row : readings)
    ++counts.at(row.sample);
  for (const ReadingRow& row : readings) {
    samples[row.sample].readings.reserve(counts[row.sample]);
    samples[row.sample].readings.push_back({interned.at(row.series), row.value});
  }
}

void readSamples(const h5::File& file, std::vector<Sample>& samples) {
  readTable(file, "samples", samples);
  readReadings(file, samples);
  std::vector<FailureRow> failures;
  readTable(file, "failures", failures);
  for (const FailureRow& row : failures)
    samples.at(row.sample).failure = static_cast<const Failure&>(row);
}

} // namespace

void publishRunFile(const fs::path& path, const Run& run) {
  publishFile(path, h5::File::build([&](h5::File& file) {
                writeHeader(file, run.header);
                forEachField<Run>(
                    [&](const auto& table) { writeTable(file, table.name, run.*table.member); });
                writeTable(file, "machines", run.machines);
                writeSamples(file, run.samples);
                if (!run.profiles.counts.empty())
                  forEachField<Profiles>([&](const auto& table) {
                    writeTable(file, table.name, run.profiles.*table.member);
                  });
              }));
}

Run readRunFile(const fs::path& path, Extent extent) {
  const h5::File file(path);
  Run run{.header = readHeader(file)};
  readTable(file, "machines", run.machines);
  if (extent == Extent::Outline) {
    run.header.suiteText.clear();
    readTable(file, "subjects", run.subjects);
    return run;
  }
  forEachField<Run>([&](const auto& table) { readTable(file, table.name, run.*table.member); });
  if (extent == Extent::Whole)
    readSamples(file, run.samples);
  if (extent == Extent::Whole && file.has("stacks"))
    forEachField<Profiles>(
        [&](const auto& table) { readTable(file, table.name, run.profiles.*table.member); });
  checkIndices(run);
  return run;
}

} // namespace irfarm::store
