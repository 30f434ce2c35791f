#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/gate/lookup.h"
#include "harness/history/ancestry.h"
#include "harness/report/table.h"
#include "harness/support/error.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::cli {
namespace {

/// A stored commit's hash or label, or else what git calls `name` now. A subject's name would not
/// do: `HEAD` was another commit when it was measured.
git::Commit resolve(const std::string& name, const store::Store& store,
                    std::span<const store::Entry> entries,
                    const history::Acknowledgements& acknowledged) {
  std::vector<git::Commit> known;
  for (const store::Entry& entry : entries)
    for (const record::Subject& subject : entry.run.subjects)
      known.push_back({.hash = subject.commit, .title = subject.title, .depth = subject.depth});
  for (const history::Acknowledgement& item : acknowledged.all())
    known.push_back({.hash = item.commit, .depth = item.depth});
  std::set<std::string> hashes;
  for (const git::Commit& commit : known)
    hashes.insert(commit.hash);
  if (const std::optional<std::string> hash = gate::completeHash(name, hashes))
    return *std::ranges::find(known, *hash, &git::Commit::hash);

  std::vector<git::Repository> repositories = history::repositoriesOf(entries);
  if (repositories.empty())
    if (std::optional<git::Repository> here = history::repositoryAt(fs::current_path()))
      repositories.push_back(std::move(*here));
  for (const git::Repository& repository : repositories)
    if (std::optional<git::Commit> commit = repository.find(name))
      return std::move(*commit);
  // Imported results may have only dates.
  for (const history::Line& line : history::buildHistory(store, {}).lines)
    if (!line.isPaired && std::ranges::count(line.points, name, &history::Point::name) > 0)
      return {.hash = name};
  // One that has not been fetched yet, in SHA-1 or SHA-256.
  if ((name.size() == 40 || name.size() == 64) &&
      name.find_first_not_of("0123456789abcdef") == std::string::npos)
    return {.hash = name};
  throw InputError(fmt::format("'{}' is not a stored commit, {}; a full hash needs neither", name,
                               repositories.empty()
                                   ? "and there is no repository to look in"
                                   : "nor a commit of " + repositories.front().folder().string()));
}

/// A slip in the glob would leave the alarm on, without a word.
void warnIfNothingMatches(const store::Store& store, std::span<const store::Entry> entries,
                          const std::string& only) {
  if (only.empty() || entries.empty())
    return;
  for (const store::Entry& entry : entries)
    if (const std::optional<record::Run> run = store.load(entry, store::Extent::Plan))
      for (const record::Case& item : run->cases)
        if (history::selects(only, run->workloadOf(item).name,
                             item.size > 0 ? std::to_string(item.size) : item.file))
          return;
  warn(fmt::format("--only '{}' matches no case that has been measured so far", only));
}

} // namespace

int acknowledge(const AcknowledgeOptions& options) {
  const store::Store store(options.store, warn);
  const std::vector<store::Entry> entries = store.list(store::Extent::Outline);
  history::Acknowledgements acknowledged(options.store);
  std::ranges::for_each(acknowledged.problems(), warn);
  const std::size_t dots = options.commit.find("..");
  const bool isRange = dots != std::string::npos;
  const git::Commit from =
      isRange ? resolve(options.commit.substr(0, dots), store, entries, acknowledged)
              : git::Commit();
  const git::Commit commit =
      resolve(options.commit.substr(isRange ? dots + 2 : 0), store, entries, acknowledged);
  const std::string what = fmt::format(
      "{}{}{}{}", isRange ? git::shortHash(from.hash) + ".." : "", git::shortHash(commit.hash),
      commit.title.empty() || isRange ? "" : " (" + commit.title + ")",
      options.only.empty() ? "" : " on " + options.only);
  if (options.undo) {
    if (acknowledged.remove(commit.hash, options.only) == 0)
      throw InputError(what + " is not acknowledged");
    emit(report::wrap(fmt::format("The regressions of {} alarm again.", what)));
    return Fine;
  }
  warnIfNothingMatches(store, entries, options.only);
  acknowledged.add({commit.hash, options.only, options.reason, commit.depth,
                    record::secondsSince1970(), from.hash, from.depth});
  emit(report::wrap(fmt::format("The regressions of {} are accepted.", what)));
  return Fine;
}

} // namespace irfarm::cli
