#include "harness/store/store.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/model/binary.h"
#include "harness/store/cached_file.h"
#include "harness/store/run_file.h"

#include <algorithm>
#include <cmath>
#include <fmt/chrono.h>
#include <map>
#include <random>

namespace irfarm::store {

using model::Run;

namespace {

constexpr const char* finishedSuffix = ".h5";
constexpr const char* partialSuffix = ".partial.h5";
constexpr const char* journalSuffix = ".journal";

fs::path withSuffix(const fs::path& stem, const char* suffix) { return stem.string() + suffix; }

Run outlineOf(const fs::path& runFile) {
  const CachedFile cached(runFile, "outline");
  if (std::optional<std::string> bytes = cached.read())
    return fromBytes<Run>(std::move(*bytes));
  Run run = readRunFile(runFile, Extent::Outline);
  cached.write(toBytes(run));
  return run;
}

/// The files of each run, the most telling first, with the newest run first.
std::vector<std::vector<fs::path>> filesByRun(const fs::path& folder) {
  std::map<std::string, std::vector<fs::path>, std::greater<>> byId;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    for (const std::string_view suffix : {partialSuffix, finishedSuffix, journalSuffix})
      if (name.ends_with(suffix)) {
        byId[name.substr(0, name.size() - suffix.size())].push_back(entry.path());
        break;
      }
  }
  std::vector<std::vector<fs::path>> runs;
  for (auto& [id, files] : byId) {
    std::ranges::sort(files, {}, [](const fs::path& path) {
      return path.native().ends_with(partialSuffix) ? 1
             : path.extension() == finishedSuffix   ? 0
                                                    : 2;
    });
    runs.push_back(std::move(files));
  }
  return runs;
}

} // namespace

std::string newRunId(double started) {
  return fmt::format("{:%Y%m%d-%H%M%S}-{:03}{:05x}", fmt::gmtime(static_cast<std::time_t>(started)),
                     static_cast<int>(std::fmod(started, 1) * 1000),
                     std::random_device()() & 0xfffff);
}

std::uint32_t OpenRun::add(const model::Machine& machine) {
  const auto index = std::ranges::find(content.machines, machine) - content.machines.begin();
  if (std::cmp_equal(index, content.machines.size())) {
    journal.append(machine);
    content.machines.push_back(machine);
  }
  return static_cast<std::uint32_t>(index);
}

void OpenRun::add(std::vector<model::Sample> samples) {
  if (samples.empty())
    return;
  journal.append(samples);
  std::ranges::move(samples, std::back_inserter(content.samples));
}

void OpenRun::add(const std::vector<model::Binary>& binaries) {
  if (binaries.empty())
    return;
  journal.append(binaries);
  content.binaries.insert(content.binaries.end(), binaries.begin(), binaries.end());
}

fs::path OpenRun::publish(bool complete) {
  content.header.complete = complete;
  content.header.finished = model::secondsSince1970();
  fs::path path = withSuffix(stem, complete ? finishedSuffix : partialSuffix);
  publishRunFile(path, content);
  if (complete) {
    fs::remove(withSuffix(stem, partialSuffix));
    fs::remove(withSuffix(stem, journalSuffix));
  }
  return path;
}

std::optional<Run> Store::read(const fs::path& path, Extent extent) const {
  const auto passOver = [&](const std::string& why) {
    if (passedOver.insert(path).second)
      warn(path.string() + why);
  };
  try {
    if (path.extension() != journalSuffix)
      return extent == Extent::Outline ? outlineOf(path) : readRunFile(path, extent);
    JournalContent content = readJournal(path, extent);
    if (content.damagedLines > 0)
      passOver(fmt::format(" is damaged: {} passed over", countOf(content.damagedLines, "line")));
    return std::move(content.run);
  } catch (const NewerFormat& error) {
    passOver(fmt::format(" is passed over: {}", error.what()));
  } catch (const std::exception& error) {
    // A job that finishes removes its journal, perhaps since the folder was listed.
    if (std::error_code ignored; fs::is_symlink(path, ignored) || fs::exists(path, ignored))
      passOver(fmt::format(" is damaged, and is passed over: {}", error.what()));
  }
  return std::nullopt;
}

std::vector<Entry> Store::list(Extent extent) const {
  if (!fs::is_directory(folder))
    throw InputError(fmt::format("there is no store at {}; `irfarm run` makes one, and --store "
                                 "names another",
                                 folder.string()));
  std::vector<Entry> entries;
  std::set<std::string> names;
  const bool isFirst = outlines.empty();
  for (std::vector<fs::path>& files : filesByRun(folder)) {
    const std::string name = files.front().filename();
    if (const auto known = outlines.find(name);
        known != outlines.end() && extent == Extent::Outline) {
      entries.push_back({std::move(files.front()), known->second});
      continue;
    }
    names.insert(name);
    // A journal outgrows its partial file once the run is resumed.
    if (std::error_code ignored;
        files.front().native().ends_with(partialSuffix) &&
        fs::last_write_time(files.back(), ignored) > fs::last_write_time(files.front(), ignored))
      std::ranges::reverse(files);
    for (const fs::path& path : files)
      if (std::optional<Run> run = read(path, extent)) {
        if (extent == Extent::Outline && path == files.front() &&
            path.extension() == finishedSuffix && run->header.complete)
          outlines[name] = *run;
        entries.push_back({path, std::move(*run)});
        break;
      }
  }
  if (isFirst)
    CachedFile::removeOrphans(folder, names);
  // By the time in each, as a file may have been renamed.
  std::ranges::sort(entries, std::greater(),
                    [](const Entry& entry) { return entry.run.header.started; });
  return entries;
}

std::optional<Run> Store::load(const Entry& entry, Extent extent) const {
  return read(entry.path, extent);
}

std::optional<Run> Store::findComplete(std::uint64_t fingerprint, const Filter& accepts) const {
  if (!fs::is_directory(folder))
    return std::nullopt;
  for (const Entry& entry : list(Extent::Outline))
    if (!entry.isJournal() && entry.run.header.fingerprint == fingerprint)
      if (std::optional<Run> run = load(entry); run && run->header.complete && accepts(*run))
        return run;
  return std::nullopt;
}

OpenRun Store::start(Run plan) const {
  fs::create_directories(folder);
  plan.header.started = model::secondsSince1970();
  plan.header.id = newRunId(plan.header.started);
  const fs::path stem = folder / plan.header.id;
  Journal journal = Journal::create(withSuffix(stem, journalSuffix), plan);
  return {stem, std::move(journal), std::move(plan)};
}

std::optional<OpenRun> Store::resume(std::uint64_t fingerprint, const Filter& accepts) const {
  if (!fs::is_directory(folder))
    return std::nullopt;
  for (const std::vector<fs::path>& files : filesByRun(folder)) {
    const fs::path& path = files.back();
    const fs::path stem = fs::path(path).replace_extension();
    if (path.extension() != journalSuffix || files.front() == withSuffix(stem, finishedSuffix))
      continue;
    const std::optional<Run> plan = read(path, Extent::Plan);
    if (!plan || plan->header.fingerprint != fingerprint)
      continue;
    std::optional<Journal> journal = Journal::reopen(path);
    if (!journal)
      warn(fmt::format("run {} is still going in another job", plan->header.id));
    else if (std::optional<Run> run = read(path, Extent::Whole); run && (!accepts || accepts(*run)))
      return OpenRun(stem, std::move(*journal), std::move(*run));
  }
  return std::nullopt;
}

} // namespace irfarm::store
