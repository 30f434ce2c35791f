#include "harness/base/support/error.h"
#include "harness/base/support/output_file.h"
#include "harness/base/support/text.h"
#include "harness/commands/exchange.h"
#include "harness/commands/output.h"
#include "harness/store/exchange/exported.h"
#include "harness/store/store.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <unistd.h>

namespace irfarm::commands {

using model::Run;
using model::Subject;
using store::Entry;

namespace {

class Output {
public:
  explicit Output(const std::string& name) : name(name) {
    if (!name.empty() && name != "-")
      file.emplace(name);
  }

  void write(std::string_view text) {
    pending += text;
    if (pending.size() >= 1 << 20)
      flush();
  }

  void finish() {
    flush();
    if (file)
      file->finish();
  }

private:
  void flush() {
    const int target = file ? file->descriptor() : STDOUT_FILENO;
    if (::isatty(target)) {
      std::vector<std::string> lines;
      for (const std::string_view line : split(pending, '\n'))
        lines.push_back(printable(line));
      pending = fmt::to_string(fmt::join(lines, "\n"));
    }
    writeAll(target, pending, file ? name : "standard output");
    pending.clear();
  }

  std::string name;
  std::optional<OutputFile> file;
  std::string pending;
};

/// By its name, the start of its commit, or NAME@COMMIT.
bool isNamed(const Subject& subject, std::string_view wanted) {
  if (wanted == subject.name)
    return true;
  if (!subject.variant.empty() && wanted.starts_with(subject.variant + "@"))
    wanted.remove_prefix(subject.variant.size() + 1);
  return !wanted.empty() &&
         (wanted == subject.commit || (wanted.size() >= 4 && subject.commit.starts_with(wanted)));
}

bool isWanted(const Subject& subject, const ExportOptions& options) {
  return options.subjects.empty() ||
         std::ranges::any_of(options.subjects,
                             [&](const std::string& each) { return isNamed(subject, each); });
}

/// Outlines, newest first. Throws InputError for an option that matches nothing.
std::vector<Entry> chooseRuns(const store::Store& store, const ExportOptions& options) {
  std::vector<Entry> entries = store.list(store::Extent::Outline);
  const auto require = [&](bool holds, std::string_view kind, const std::string& name) {
    if (!holds)
      throw InputError(fmt::format("{} has no {} '{}' to export; `irfarm list` shows what there is",
                                   options.store, kind, name));
  };
  if (!options.suite.empty()) {
    std::erase_if(entries,
                  [&](const Entry& each) { return each.run.header.suite != options.suite; });
    require(!entries.empty(), "suite", options.suite);
  }
  if (!options.run.empty()) {
    std::erase_if(entries,
                  [&](const Entry& each) { return !each.run.header.id.starts_with(options.run); });
    require(!entries.empty(), "run", options.run);
  }
  std::set<std::string> found;
  std::erase_if(entries, [&](const Entry& each) {
    for (const Subject& subject : each.run.subjects)
      for (const std::string& wanted : options.subjects)
        if (isNamed(subject, wanted))
          found.insert(wanted);
    return std::ranges::none_of(each.run.subjects,
                                [&](const Subject& subject) { return isWanted(subject, options); });
  });
  for (const std::string& wanted : options.subjects)
    require(found.contains(wanted), "subject", wanted);
  return entries;
}

exchange::Excerpt excerptOf(const Run& run, const ExportOptions& options) {
  exchange::Excerpt excerpt{run};
  for (const Subject& subject : run.subjects)
    excerpt.subjects.push_back(isWanted(subject, options));
  for (const model::Case& item : run.cases)
    excerpt.cases.push_back(run.keyOf(item).matches(options.only));
  return excerpt;
}

bool hasAny(const std::vector<bool>& chosen) { return std::ranges::count(chosen, true) > 0; }

void requireMatch(bool matches, const ExportOptions& options) {
  if (!matches && !options.only.empty())
    throw InputError(fmt::format("--only '{}' matches no case in {}",
                                 fmt::join(options.only, "', '"), options.store));
}

void exportTidy(const store::Store& store, const ExportOptions& options,
                const exchange::Sink& sink) {
  std::vector<Entry> entries = chooseRuns(store, options);
  std::optional<Run> run;
  std::optional<exchange::Excerpt> excerpt;
  bool matches = false;
  const auto next = [&]() -> const exchange::Excerpt* {
    for (run.reset(); !run && !entries.empty(); entries.pop_back())
      run = store.load(entries.back());
    if (!run)
      return nullptr;
    matches |= hasAny(excerpt.emplace(excerptOf(*run, options)).cases);
    return &*excerpt;
  };
  exchange::writeTidy(options.format == "json", next, sink);
  requireMatch(matches, options);
}

/// The format holds one subject of one run: the newest whole one, as `compare` would take.
void exportGoogleBenchmark(const store::Store& store, const ExportOptions& options,
                           const exchange::Sink& sink) {
  const std::vector<Entry> entries = chooseRuns(store, options);
  if (entries.empty())
    throw InputError(options.store + " holds no readable run");
  const auto whole = std::ranges::find_if(entries, [](const Entry& entry) {
    return !entry.isJournal() && entry.run.header.purpose <= model::Purpose::Night;
  });
  const Entry& chosen = whole == entries.end() ? entries.front() : *whole;
  std::set<std::string> names;
  for (const Entry& entry : entries)
    for (const Subject& subject : entry.run.subjects)
      if (isWanted(subject, options) && (options.subjects.size() != 1 || &entry == &chosen))
        names.insert(subject.name);
  if (names.size() > 1)
    throw InputError(fmt::format(
        "Google Benchmark's format holds one subject; give one --subject, such as '{}' or '{}'",
        *names.begin(), *names.rbegin()));
  const std::optional<Run> run = store.load(chosen);
  if (!run)
    throw InputError("the run could not be read; --run names another");
  const exchange::Excerpt excerpt = excerptOf(*run, options);
  requireMatch(hasAny(excerpt.cases), options);
  if (const auto untimed = exchange::writeGoogleBenchmark(excerpt, sink); !untimed.empty())
    warn(fmt::format("{} without a time left out; the first is {}", countOf(untimed.size(), "case"),
                     untimed.front()));
}

} // namespace

int exportRuns(const ExportOptions& options) {
  bool isPartial = false;
  const store::Store store(options.store, [&](const std::string& problem) {
    isPartial = true;
    warn(problem);
  });
  requireNotStored(options.output, options.store);
  Output output(options.output);
  const exchange::Sink sink = [&](std::string_view text) { output.write(text); };
  (options.format == "google-benchmark" ? exportGoogleBenchmark : exportTidy)(store, options, sink);
  output.finish();
  return isPartial ? Incomplete : Fine;
}

} // namespace irfarm::commands
