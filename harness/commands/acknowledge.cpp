#include "harness/base/support/error.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/inquire/gate/lookup.h"
#include "harness/inquire/history/ancestry.h"
#include "harness/report/terminal.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::commands {
namespace {

/// A stored commit's hash or label, or else what git calls `name` now. A subject's name would not
/// do: `HEAD` was another commit when it was measured.
git::Commit resolve(const std::string& name, const store::Store& store,
                    std::span<const store::Entry> entries,
                    const history::Acknowledgements& acknowledged) {
  std::vector<git::Commit> known;
  for (const store::Entry& entry : entries)
    for (const model::Subject& subject : entry.run.subjects)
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
    if (const std::optional<model::Run> run = store.load(entry, store::Extent::Plan))
      for (const model::Case& item : run->cases)
        if (run->keyOf(item).matches(only))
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
      options.only.empty() ? "" : fmt::format(" on {}", fmt::join(options.only, ", ")));
  const std::vector<std::string> globs =
      options.only.empty() ? std::vector<std::string>(1) : options.only;
  if (options.undo) {
    std::size_t removed = 0;
    for (const std::string& glob : globs)
      removed += acknowledged.remove(commit.hash, glob);
    if (removed == 0)
      throw InputError(what + " is not acknowledged");
    emit(report::wrap(fmt::format("The regressions of {} alarm again.", what)));
    return Fine;
  }
  for (const std::string& glob : globs) {
    warnIfNothingMatches(store, entries, glob);
    acknowledged.add({commit.hash, glob, options.reason, commit.depth, model::secondsSince1970(),
                      from.hash, from.depth});
  }
  emit(report::wrap(fmt::format("The regressions of {} are accepted.", what)));
  return Fine;
}

} // namespace irfarm::commands
