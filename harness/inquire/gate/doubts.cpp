#include "harness/inquire/gate/doubts.h"

#include "harness/base/support/hash.h"
#include "harness/inquire/history/ancestry.h"
#include "harness/judge/imports.h"

#include <fmt/format.h>
#include <map>
#include <regex>

namespace irfarm::gate {
namespace {

using model::Role;

std::map<std::string, std::uint64_t> programsOf(const judge::MeasuredSubject& measured) {
  std::map<std::string, std::uint64_t> programs;
  for (const model::Binary& binary : measured.run().binaries)
    if (binary.subject == measured.subject && binary.role != Role::Read)
      programs.emplace(binary.path, binary.hash);
  return programs;
}

/// Looks for a program of this side that has changed. Programs that both sides share are skipped,
/// as they may be the system's and differ on the machine that reads the store. A path that HEAD was
/// built over counts only for HEAD.
std::optional<std::string> whyRebuilt(const judge::MeasuredSubject& measured,
                                      const judge::MeasuredSubject& other, bool isHead) {
  const std::map<std::string, std::uint64_t> shared = programsOf(other);
  for (const auto& [path, hash] : programsOf(measured))
    if (const auto theirs = shared.find(path);
        theirs == shared.end() || (isHead && theirs->second != hash))
      if (const std::optional<std::uint64_t> now = tryHashFile(path); now && *now != hash)
        return fmt::format("{} has changed since {} was measured.", path, measured.name());
  return std::nullopt;
}

} // namespace

std::optional<std::string> whyMoved(const judge::MeasuredSubject& measured,
                                    const judge::MeasuredSubject& other, const SubjectName& wanted,
                                    const fs::path& store, bool isHead) {
  const model::Subject& subject = measured.run().subjects[measured.subject];
  if (judge::isImported(measured.run()))
    return std::nullopt;
  if (subject.commit.empty())
    return whyRebuilt(measured, other, isHead);
  const std::string name = wanted.revision();
  std::optional<git::Repository> repository =
      subject.commit.starts_with(name) ? std::nullopt
                                       : history::repositoryAt(measured.run().header.repository);
  if (!repository && !subject.commit.starts_with(name))
    repository = history::repositoryOf(measured.run());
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

bool haveChanged(const judge::MeasuredSubject& older, const judge::MeasuredSubject& newer) {
  const model::Subject& before = older.run().subjects[older.subject];
  const model::Subject& after = newer.run().subjects[newer.subject];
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

std::optional<std::string> whyUnreadable(const store::Store& store, const model::Header* oldest) {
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
