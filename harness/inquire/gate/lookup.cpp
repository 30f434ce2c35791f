#include "harness/inquire/gate/lookup.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/inquire/history/ancestry.h"
#include "harness/model/fields.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::gate {

using model::Purpose;
using model::Run;
using model::Subject;
using store::Entry;

namespace {

constexpr std::size_t shortestHash = 4;
constexpr std::size_t longestSuggestion = 400;

std::string suggestFrom(const std::string& name, const std::set<std::string>& known) {
  const std::string text = suggest(name, std::vector(known.begin(), known.end()));
  return text.size() > longestSuggestion ? "; `irfarm list` shows what there is" : text;
}

} // namespace

std::optional<std::string> completeHash(const std::string& start,
                                        const std::set<std::string>& hashes) {
  if (!start.empty() && hashes.contains(start))
    return start;
  if (start.size() < shortestHash ||
      start.find_first_not_of("0123456789abcdef") != std::string::npos)
    return std::nullopt;
  std::vector<std::string> matches;
  for (auto hash = hashes.lower_bound(start); hash != hashes.end() && hash->starts_with(start);
       ++hash)
    matches.push_back(*hash);
  if (matches.size() > 1)
    throw InputError(
        fmt::format("'{}' starts several stored commits: {}", start, fmt::join(matches, ", ")));
  return matches.empty() ? std::nullopt : std::optional(matches.front());
}

std::vector<std::uint32_t> SubjectName::subjectsIn(const Run& run) const {
  std::vector<std::uint32_t> found;
  for (std::uint32_t index = 0; index < run.subjects.size(); ++index) {
    const Subject& subject = run.subjects[index];
    // A branch or an imported history has one name for many commits, so the commit must match too.
    if (subject.name == text && (isOfAnyCommit || subject.commit == commit))
      return {index};
    if (!commit.empty() && subject.commit == commit && (!variant || subject.variant == *variant))
      found.push_back(index);
  }
  return found;
}

Lookup::Lookup(const Question& question, const std::function<void(const std::string&)>& warn)
    : question(question), store(question.store, warn), entries(store.list(store::Extent::Outline)) {
  if (entries.empty())
    throw InputError(fmt::format("{} holds no readable run", question.store));
}

bool Lookup::allows(const Entry& entry) const {
  const model::Header& header = entry.run.header;
  if (!question.suite.empty() && header.suite != question.suite)
    return false;
  return question.run.empty() ? header.purpose <= Purpose::Confirm
                              : header.id.starts_with(question.run);
}

const Subject* Lookup::newestSubject(const std::function<bool(const Subject&)>& matches) {
  for (const Entry& entry : entries)
    if (std::ranges::any_of(entry.run.subjects, matches) && allows(entry))
      return &*std::ranges::find_if(entry.run.subjects, matches);
  return nullptr;
}

std::optional<std::string> Lookup::commitOf(const std::string& revision) {
  std::set<std::string> hashes;
  for (const Entry& entry : entries)
    for (const Subject& subject : entry.run.subjects)
      hashes.insert(subject.commit);
  if (std::optional<std::string> hash = completeHash(revision, hashes))
    return hash;
  std::optional<std::string> resolved;
  std::set<std::string> tried;
  for (const Entry& entry : entries) {
    if (std::ranges::all_of(entry.run.subjects, &std::string::empty, &Subject::commit) ||
        !allows(entry) || !tried.insert(entry.run.header.repository).second)
      continue;
    const auto repository = history::repositoryOf(entry.run);
    if (const auto commit = repository ? repository->find(revision) : std::nullopt) {
      resolved = commit->hash;
      if (hashes.contains(commit->hash))
        break;
    }
  }
  return resolved;
}

SubjectName Lookup::resolve(const std::string& text) {
  if (const Subject* named =
          newestSubject([&](const Subject& each) { return each.name == text; })) {
    SubjectName wanted{text, named->commit,
                       named->variant.empty() ? std::nullopt : std::optional(named->variant)};
    // The branch may have moved on to a commit that was measured under another name.
    if (const auto now =
            named->depth > 0 && question.run.empty() ? commitOf(wanted.revision()) : std::nullopt;
        now && newestSubject([&](const Subject& each) { return each.commit == *now; }))
      wanted.commit = *now;
    return wanted;
  }
  // A revision may hold an @ itself, so the whole text is tried last.
  for (auto at = text.find('@', 1); at != std::string::npos; at = text.find('@', at + 1))
    if (at + 1 < text.size() && text[at + 1] != '{')
      if (const auto commit = commitOf(text.substr(at + 1)))
        return {text, *commit, text.substr(0, at)};
  if (const auto commit = commitOf(text))
    return {text, *commit};
  failToName(text, "");
}

std::vector<const Entry*> Lookup::runsWith(const std::vector<SubjectName>& wanted,
                                           const std::string& suite) {
  std::vector<const Entry*> found;
  for (const Entry& entry : entries)
    if (

        allows(entry) && (suite.empty() || entry.run.header.suite == suite) &&
        std::ranges::none_of(
            wanted, [&](const SubjectName& each) { return each.subjectsIn(entry.run).empty(); }))
      found.push_back(&entry);
  return found;
}

std::shared_ptr<const LoadedRun> Lookup::load(const Entry& entry) const {
  std::optional<Run> run = store.load(entry);
  return run ? std::make_shared<const LoadedRun>(std::move(*run)) : nullptr;
}

void Lookup::failToFind(const SubjectName& wanted, const std::string& suite) {
  if (wanted.commit.empty())
    failToName(wanted.text, suite);
  for (const Entry& entry : entries)
    if (const model::Header& header = entry.run.header;
        header.purpose > Purpose::Confirm && !wanted.subjectsIn(entry.run).empty())
      throw InputError(fmt::format("'{}' was measured only by a {}; --run {} reads it", wanted.text,
                                   model::nameOf(header.purpose), header.id));
  throw InputError(fmt::format("no readable run{} in {} has '{}' (commit {}); `irfarm run --rev` "
                               "measures it",
                               suite.empty() ? "" : " of suite " + suite, question.store,
                               wanted.text, git::shortHash(wanted.commit)));
}

void Lookup::failToName(const std::string& text, const std::string& suite) {
  std::set<std::string> names;
  std::set<std::string> suites;
  std::set<std::string> ids;
  for (const Entry& entry : entries) {
    const bool isAllowed = allows(entry);
    const model::Header& header = entry.run.header;
    suites.insert(header.suite);
    if (question.suite.empty() || header.suite == question.suite)
      ids.insert(header.id);
    for (const Subject& subject : entry.run.subjects)
      if (isAllowed && (suite.empty() || header.suite == suite))
        names.insert(subject.name);
  }
  if (!question.suite.empty() && !suites.contains(question.suite))
    throw InputError(fmt::format("{} has no suite '{}'{}", question.store, question.suite,
                                 suggestFrom(question.suite, suites)));
  if (std::ranges::none_of(ids,
                           [&](const std::string& id) { return id.starts_with(question.run); }))
    throw InputError(fmt::format("{} has no run '{}'{}", question.store, question.run,
                                 suggestFrom(question.run, ids)));
  throw InputError(fmt::format("no readable run{} in {} has a subject or revision '{}'{}",
                               suite.empty() ? "" : " of suite " + suite, question.store, text,
                               suggestFrom(text, names)));
}

} // namespace irfarm::gate
