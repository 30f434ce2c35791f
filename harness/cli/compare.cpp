#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/report/report.h"
#include "harness/store/store.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace irfarm::cli {
namespace {

using record::Run;
using store::Entry;

std::optional<std::uint32_t> subjectIn(const Run& run, const std::string& name) {
  const auto found = std::ranges::find(run.subjects, name, &record::Subject::name);
  if (found == run.subjects.end())
    return std::nullopt;
  return found - run.subjects.begin();
}

/// The runs of a store that the options allow.
class Candidates {
public:
  explicit Candidates(const CompareOptions& options)
      : options(options), store(options.store, warn), entries(store.list()) {
    if (entries.empty())
      throw InputError(fmt::format("{} holds no readable run", options.store));
    keep("suite", options.suite, &record::Header::suite, std::equal_to());
    keep("run", options.run, &record::Header::id,
         [](const std::string& id, const std::string& start) { return id.starts_with(start); });
  }

  /// The newest that holds all of `names`. One that was never published serves only if no other
  /// does.
  std::optional<Run> newestWith(const std::vector<std::string>& names,
                                const std::string& suite = "") {
    const Entry* unpublished = nullptr;
    bool isKilled = false;
    for (Entry& entry : entries) {
      const auto holds = [&](const std::string& name) {
        return subjectIn(entry.run, name).has_value();
      };
      if (!std::ranges::all_of(names, holds) || !(suite.empty() || entry.run.header.suite == suite))
        continue;
      if (entry.isJournal()) {
        unpublished = unpublished ? unpublished : &entry;
        isKilled |= !store::isInUse(entry.path);
      } else if (std::optional<Run> run = store.load(entry)) {
        if (unpublished)
          warn(fmt::format("the newer run {} is unfinished, and is passed over; --run reads it",
                           unpublished->run.header.id));
        passedKilledRun |= isKilled;
        return run;
      } else {
        entry.run.subjects.clear();
      }
    }
    return unpublished ? store.load(*unpublished) : std::nullopt;
  }

  Run require(const std::string& name, const std::string& suite = "") {
    if (std::optional<Run> run = newestWith({name}, suite))
      return std::move(*run);
    std::set<std::string> known;
    for (const Entry& entry : entries)
      for (const record::Subject& subject : entry.run.subjects)
        if (suite.empty() || entry.run.header.suite == suite)
          known.insert(subject.name);
    throw InputError(fmt::format("no readable run{} in {} has a subject '{}'{}",
                                 suite.empty() ? "" : " of suite " + suite, options.store, name,
                                 suggest(name, std::vector(known.begin(), known.end()))));
  }

  /// A run that was killed is newer than one returned, so a gate must not pass on the older.
  bool passedKilledRun = false;

private:
  template <class Matches>
  void keep(const char* what, const std::string& wanted, std::string record::Header::* member,
            Matches matches) {
    if (wanted.empty())
      return;
    std::set<std::string> others;
    std::erase_if(entries, [&](const Entry& entry) {
      others.insert(entry.run.header.*member);
      return !matches(entry.run.header.*member, wanted);
    });
    if (entries.empty())
      throw InputError(fmt::format("{} has no {} '{}'{}", options.store, what, wanted,
                                   suggest(wanted, std::vector(others.begin(), others.end()))));
  }

  const CompareOptions& options;
  store::Store store;
  std::vector<Entry> entries;
};

judge::Comparison compareStored(Candidates& candidates, const CompareOptions& options) {
  const auto party = [](const judge::Evidence& evidence, const std::string& name) {
    return judge::Party{&evidence, *subjectIn(evidence.run(), name)};
  };
  if (const std::optional<Run> run = candidates.newestWith({options.base, options.head})) {
    const judge::Evidence evidence(*run);
    return judge::compare(party(evidence, options.base), party(evidence, options.head));
  }
  const Run head = candidates.require(options.head);
  const Run base = candidates.require(options.base, head.header.suite);
  const judge::Evidence baseEvidence(base);
  const judge::Evidence headEvidence(head);
  return judge::compare(party(baseEvidence, options.base), party(headEvidence, options.head));
}

} // namespace

int compare(const CompareOptions& options) {
  Candidates candidates(options);
  judge::Comparison comparison = compareStored(candidates, options);
  if (candidates.passedKilledRun)
    comparison.notes.emplace_back(
        "A newer run of these subjects was killed before it published, so "
        "this verdict may be stale; `irfarm run --resume` continues it.");
  emit(options.format == "json" ? report::jsonReport(comparison)
                                : report::textReport(comparison, options.all),
       options.output);
  const stats::Verdict verdict = comparison.verdict();
  if (verdict == stats::Verdict::Regressed)
    return Regression;
  const bool isUnsure = options.strict && verdict == stats::Verdict::Inconclusive;
  return comparison.incomplete() || candidates.passedKilledRun || isUnsure ? Incomplete : Fine;
}

} // namespace irfarm::cli
