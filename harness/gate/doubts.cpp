#include "harness/gate/doubts.h"

#include "harness/history/ancestry.h"
#include "harness/judge/imports.h"
#include "harness/support/hash.h"

#include <fmt/format.h>
#include <map>
#include <regex>

namespace irfarm::gate {
namespace {

using record::Role;

std::map<std::string, std::uint64_t> programsOf(const judge::Party& party) {
  std::map<std::string, std::uint64_t> programs;
  for (const record::Binary& binary : party.run().binaries)
    if (binary.subject == party.subject && binary.role != Role::Read)
      programs.emplace(binary.path, binary.hash);
  return programs;
}

/// Those that both sides use may be the system's, which differ where the store is only read. And
/// HEAD's may have been built over BASE's.
std::optional<std::string> whyRebuilt(const judge::Party& party, const judge::Party& other,
                                      bool isHead) {
  const std::map<std::string, std::uint64_t> shared = programsOf(other);
  for (const auto& [path, hash] : programsOf(party))
    if (const auto theirs = shared.find(path);
        theirs == shared.end() || (isHead && theirs->second != hash))
      if (const std::optional<std::uint64_t> now = tryHashFile(path); now && *now != hash)
        return fmt::format("{} has changed since {} was measured.", path, party.name());
  return std::nullopt;
}

} // namespace

std::optional<std::string> whyMoved(const judge::Party& party, const judge::Party& other,
                                    const Wanted& wanted, const fs::path& store, bool isHead) {
  const record::Subject& subject = party.run().subjects[party.subject];
  if (judge::isImported(party.run()))
    return std::nullopt;
  if (subject.commit.empty())
    return whyRebuilt(party, other, isHead);
  const std::string name = wanted.revision();
  std::optional<git::Repository> repository =
      subject.commit.starts_with(name) ? std::nullopt
                                       : history::repositoryAt(party.run().header.repository);
  if (!repository && !subject.commit.starts_with(name))
    repository = history::repositoryOf(party.run());
  if (!repository)
    return std::nullopt;
  if (name == git::worktreeName) {
    repository->leaveOut(store);
    const bool isSame = subject.sources.empty()
                            ? repository->require(name).commit.hash == subject.commit
                            : repository->uncommittedSources() == subject.sources;
    return isSame ? std::nullopt
                  : std::optional("The work tree has been edited since it was measured.");
  }
  const std::optional<git::Commit> now = repository->find(name);
  if (!now || now->hash == subject.commit)
    return std::nullopt;
  return fmt::format("{} was {} when it was measured, and is now {}.", name,
                     git::shortHash(subject.commit), git::shortHash(now->hash));
}

bool haveChanged(const judge::Party& older, const judge::Party& newer) {
  const record::Subject& before = older.run().subjects[older.subject];
  const record::Subject& after = newer.run().subjects[newer.subject];
  if (before.settings != after.settings && before.settings != 0 && after.settings != 0)
    return true;
  if (!after.commit.empty())
    return false;
  const std::map<std::string, std::uint64_t> programs = programsOf(newer);
  return std::ranges::any_of(programsOf(older), [&](const auto& each) {
    const auto again = programs.find(each.first);
    return again != programs.end() && again->second != each.second;
  });
}

std::optional<std::string> whyUnreadable(const store::Store& store, const record::Header* oldest) {
  static const std::regex id(R"(\d{8}-\d{6}-.*)");
  for (const fs::path& file : store.unreadable()) {
    // A run's id starts with its time. A file that was renamed has only its own.
    std::error_code ignored;
    const std::chrono::duration<double> written =
        std::chrono::file_clock::to_sys(fs::last_write_time(file, ignored)).time_since_epoch();
    if (!oldest ||
        (std::regex_match(file.filename().native(), id) ? file.filename().native() > oldest->id
                                                        : written.count() > oldest->started))
      return fmt::format(
          "{} cannot be read, and may hold newer evidence. Measure again, or remove it.",
          file.string());
  }
  return std::nullopt;
}

} // namespace irfarm::gate
