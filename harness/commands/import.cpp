#include "harness/base/support/bounded_file.h"
#include "harness/base/support/error.h"
#include "harness/base/support/quantities.h"
#include "harness/base/support/text.h"
#include "harness/commands/exchange.h"
#include "harness/commands/output.h"
#include "harness/store/exchange/dates.h"
#include "harness/store/exchange/runs.h"
#include "harness/store/run_file.h"
#include "harness/store/store.h"

#include <fmt/format.h>
#include <ranges>
#include <unistd.h>

namespace irfarm::commands {

using namespace exchange;

namespace {

std::string readBytes(const std::string& file) {
  constexpr std::string_view kind = "one file; split it";
  return file == "-" ? readBounded(STDIN_FILENO, "standard input", limits::bytes, kind)
                     : readBounded(file, limits::bytes, kind);
}

Hints hintsOf(const ImportOptions& options) {
  Hints hints{options.encoding, checkedName(options.unit)};
  if (!options.decimal.empty())
    hints.decimal = options.decimal == "comma" ? DecimalMark::Comma : DecimalMark::Point;
  if (!options.dateOrder.empty())
    hints.dateOrder = options.dateOrder == "dmy"   ? DateOrder::DayFirst
                      : options.dateOrder == "mdy" ? DateOrder::MonthFirst
                                                   : DateOrder::YearFirst;
  return hints;
}

Labels labelsOf(const ImportOptions& options) {
  Labels labels{checkedName(options.subject), checkedName(options.suite),
                checkedName(options.machine), checkedName(options.commit)};
  if (!options.date.empty())
    labels.date = readDate(options.date, hintsOf(options).dateOrder);
  labels.threshold = parsePercent(options.threshold);
  if (labels.threshold <= 0)
    throw InputError("--threshold must be above 0%");
  return labels;
}

/// Every file is read, so that one message names all that are refused.
std::vector<Source> readSources(const ImportOptions& options, const Labels& labels) {
  std::vector<Source> sources;
  std::string refusals;
  for (const std::string& file : options.files)
    try {
      sources.push_back({file, readImport(file, readBytes(file), hintsOf(options))});
      applyLabels(sources.back(), labels);
    } catch (const InputError& error) {
      refusals += fmt::format("\n{}", error.what());
    }
  if (!refusals.empty())
    throw InputError("nothing was imported:" + refusals);
  keepFilesApart(sources);
  return sources;
}

/// What the store already has under these subjects' names.
Stored storedIn(const store::Store& store, const std::vector<Source>& sources) {
  std::set<std::string> subjects;
  for (const Source& source : sources)
    for (const Batch& batch : source.content.batches)
      subjects.insert(batch.origin.subject);
  Stored stored;
  const std::vector<store::Entry> entries =
      fs::exists(store.path()) ? store.list(store::Extent::Outline) : std::vector<store::Entry>();
  for (const store::Entry& entry : std::views::reverse(entries))
    if (entry.run.subjects.size() == 1 && subjects.contains(entry.run.subjects[0].name))
      if (const std::optional<model::Run> run = store.load(entry, store::Extent::Plan))
        stored.add(*run);
  return stored;
}

void publish(const store::Store& store, model::Run& run) {
  model::Header& header = run.header;
  header.version = IRFARM_VERSION;
  header.started = header.finished = model::secondsSince1970();
  header.id = store::newRunId(header.started);
  fs::create_directories(store.path());
  store::publishRunFile(store.path() / (header.id + ".h5"), run);
}

struct Counts {
  std::size_t runs = 0;
  std::size_t samples = 0;
  std::size_t failed = 0;
  std::set<std::string> cases;
};

} // namespace

int importFiles(const ImportOptions& options) {
  const Labels labels = labelsOf(options);
  const std::vector<Source> sources = readSources(options, labels);
  for (const Source& source : sources)
    for (const std::string& note : source.content.notes)
      warn(fmt::format("{}: {}", source.file, note));

  const store::Store store(options.store, warn);
  std::map<std::pair<std::string, std::string>, Counts> bySubject;
  const std::size_t repeated =
      makeRuns(sources, labels.threshold, storedIn(store, sources), [&](model::Run run) {
        if (!options.dryRun)
          publish(store, run);
        Counts& counts = bySubject[{run.subjects[0].name, run.header.suite}];
        ++counts.runs;
        counts.samples += run.samples.size();
        for (const model::Sample& sample : run.samples)
          counts.failed += sample.status != model::Status::Ok;
        for (const model::Case& item : run.cases)
          counts.cases.insert(model::caseLabel(run, item));
      });
  std::string text;
  for (const auto& [names, counts] : bySubject)
    text += fmt::format(
        "{} {} into suite {}: {} of {} in {}{}.\n", options.dryRun ? "Would import" : "Imported",
        printable(names.first), printable(names.second), countOf(counts.samples, "sample"),
        countOf(counts.cases.size(), "case"), countOf(counts.runs, "run"),
        counts.failed > 0 ? fmt::format("; {} failed or skipped", counts.failed) : "");
  if (repeated > 0)
    text += fmt::format("Already imported, and left out: {}.\n", countOf(repeated, "sample"));
  emit(text);
  return Fine;
}

} // namespace irfarm::commands
