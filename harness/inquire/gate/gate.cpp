#include "harness/inquire/gate/gate.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/inquire/gate/chain.h"
#include "harness/inquire/gate/doubts.h"
#include "harness/inquire/gate/imports.h"
#include "harness/inquire/history/ancestry.h"
#include "harness/judge/imports.h"
#include "harness/judge/totals.h"

#include <fmt/format.h>

namespace irfarm::gate {

using judge::Base;
using judge::Comparison;
using judge::Head;
using judge::MeasuredSubject;
using judge::Row;
using store::Entry;

namespace {

using Entries = std::vector<const Entry*>;

/// A control holds one commit twice, and then BASE is the first and HEAD the second.
MeasuredSubject measuredSubjectOf(const LoadedRun& loaded, const SubjectName& wanted,
                                  judge::Side side) {
  const std::vector<std::uint32_t> found = wanted.subjectsIn(loaded.run);
  if (found.empty())
    throw std::runtime_error("run " + loaded.run.header.id + " changed while it was being read");
  std::set<std::string> choices;
  for (const std::uint32_t index : found)
    choices.insert(loaded.run.subjects[index].variant + "@" + wanted.text);
  if (choices.size() > 1)
    throw InputError(fmt::format("run {} crossed '{}' with several subjects; name one of {}",
                                 loaded.run.header.id, wanted.text, fmt::join(choices, ", ")));
  return {&loaded.evidence, side == Base ? found.front() : found.back()};
}

/// Format 1 does not record whether a run had --only, so any such run may have.
bool mayBeNarrow(const model::Header& header) { return header.isNarrow || header.suiteHash == 0; }

std::set<CaseKey> casesIn(const Comparison& comparison) {
  std::set<CaseKey> cases;
  for (const std::vector<Row>* rows : {&comparison.rows, &comparison.unjudged})
    for (const Row& row : *rows)
      cases.insert(row.key());
  return cases;
}

Row missingRow(Row row, const std::string& why) {
  static_cast<judge::Finding&>(row) = {
      .series = row.series, .verdict = stats::Verdict::Missing, .note = why};
  row.failures.clear();
  return row;
}

class Answerer {
public:
  Answerer(const Question& question, const std::function<void(const std::string&)>& warn)
      : question(question), lookup(question, warn), head(lookup.resolve(question.head)),
        base(lookup.resolve(question.base)) {}

  Answer answer() && {
    const Entries together = lookup.runsWith({base, head});
    if (const std::shared_ptr<const LoadedRun> newest = newestOf(together))
      compareTogether(newest, together);
    else
      compareApart();
    if (question.run.empty()) {
      doubt(whyMoved(result.sides[Head], result.sides[Base], head, question.store, true));
      if (head.text != base.text)
        doubt(whyMoved(result.sides[Base], result.sides[Head], base, question.store, false));
      doubt(whyUnreadable(lookup.results(), isNarrow ? nullptr : &oldest));
    }
    judge::addTotals(comparison());
    addAcknowledgements();
    comparison().doubts = doubts;
    comparison().notes.insert(comparison().notes.begin(), doubts.begin(), doubts.end());
    return std::move(result);
  }

private:
  Comparison& comparison() { return result.comparison; }

  void doubt(const std::optional<std::string>& why) {
    if (why && std::ranges::count(doubts, *why) == 0)
      doubts.push_back(*why);
  }

  void use(const model::Header& header) {
    if (oldest.id.empty() || header.started < oldest.started)
      oldest = header;
  }

  /// The newest that was published, or else one that was not.
  std::shared_ptr<const LoadedRun> newestOf(const Entries& entries) {
    const Entry* unpublished = nullptr;
    std::shared_ptr<const LoadedRun> found;
    for (auto each = entries.begin(); each != entries.end() && !found; ++each)
      if (!(*each)->isJournal())
        found = lookup.load(**each);
      else if (!unpublished)
        unpublished = *each;
    if (found && unpublished)
      doubt(fmt::format("The newer run {} of these subjects is still going, or was killed. Its "
                        "command with `--resume` "
                        "continues it.",
                        unpublished->run.header.id));
    if (!found && unpublished)
      found = lookup.load(*unpublished);
    if (!found)
      return nullptr;
    const model::Header& header = found->run.header;
    use(header);
    noteOtherSuites(header, entries);
    if (judge::isImported(found->run) && question.run.empty()) {
      Entries own = entries;
      std::erase_if(own,
                    [&](const Entry* entry) { return entry->run.header.suite != header.suite; });
      found =
          std::make_shared<const LoadedRun>(withEarlierFiles(found->run, own, lookup.results()));
    }
    return result.runs.emplace_back(found);
  }

  void noteOtherSuites(const model::Header& used, const Entries& entries) {
    std::set seen{used.suite};
    for (const Entry* entry : entries)
      if (seen.insert(entry->run.header.suite).second)
        // The same file under a new name is the same suite.
        if (used.suitePath.empty() || entry->run.header.suitePath != used.suitePath)
          doubt(fmt::format("The suites {} and {} both have these subjects. This is the former, "
                            "and --suite chooses.",
                            used.suite, entry->run.header.suite));
  }

  void compareTogether(const std::shared_ptr<const LoadedRun>& newest, const Entries& entries) {
    result.sides = {measuredSubjectOf(*newest, base, Base), measuredSubjectOf(*newest, head, Head)};
    comparison() = judge::compare(result.sides[Base], result.sides[Head]);
    const model::Header& header = newest->run.header;
    if (!question.run.empty() || judge::isImported(newest->run))
      return;
    isNarrow = header.isNarrow;
    bool looksBack = mayBeNarrow(header);
    for (const Entry* entry : entries) {
      if (!looksBack || entry->isJournal() || entry->run.header.started >= header.started ||
          entry->run.header.suite != header.suite)
        continue;
      const std::shared_ptr<const LoadedRun> older = lookup.load(*entry);
      if (!older || (!header.isNarrow && older->run.header.suiteText != header.suiteText))
        continue;
      addOlder(*older);
      isNarrow &= older->run.header.isNarrow;
      looksBack = mayBeNarrow(older->run.header);
    }
    // An anchor or a bisection paired the two, on only some of the cases that HEAD has.
    if (isNarrow && comparison().basis != judge::Basis::Alone && !head.commit.empty())
      for (const Entry* entry : lookup.runsWith({head}, header.suite))
        if (const auto whole = entry->isJournal() ? nullptr : lookup.load(*entry);
            whole && !whole->run.header.isNarrow) {
          const MeasuredSubject measured = measuredSubjectOf(*whole, head, Head);
          std::vector<Row> rows = judge::compare(measured, measured).rows;
          const std::set<CaseKey> known = casesIn(comparison());
          std::erase_if(rows, [&](const Row& row) { return known.contains(row.key()); });
          addByChain(rows, header.purpose > model::Purpose::Run);
          return;
        }
    if (isNarrow && !head.commit.empty())
      addMeasuredBeforeMoving(header.suite);
  }

  /// As missing, the cases that HEAD's name was measured on only while it stood for other commits.
  void addMeasuredBeforeMoving(const std::string& suite) {
    std::set<CaseKey> known = casesIn(comparison());
    for (const Entry* entry :
         lookup.runsWith({{.text = head.text, .isOfAnyCommit = true}}, suite)) {
      const auto older = entry->isJournal() ? nullptr : lookup.load(*entry);
      if (!older)
        continue;
      const MeasuredSubject measured =
          measuredSubjectOf(*older, {.text = head.text, .isOfAnyCommit = true}, Head);
      for (const Row& row : judge::compare(measured, measured).rows)
        if (known.insert(row.key()).second)
          comparison().rows.push_back(
              missingRow(row, fmt::format("it was measured only before {} changed", head.text)));
      if (!older->run.header.isNarrow)
        return;
    }
  }

  /// The cases that newer runs left out.
  void addOlder(const LoadedRun& older) {
    const std::array sides{measuredSubjectOf(older, base, Base),
                           measuredSubjectOf(older, head, Head)};
    Comparison earlier = judge::compare(sides[Base], sides[Head]);
    const bool isStale = haveChanged(sides[Base], result.sides[Base]) ||
                         haveChanged(sides[Head], result.sides[Head]);
    const std::set<CaseKey> known = casesIn(comparison());
    std::set<CaseKey> added;
    for (const Row& row : earlier.rows)
      if (!known.contains(row.key()) && (added.insert(row.key()).second || !isStale))
        comparison().rows.push_back(
            isStale ? missingRow(row, "it was measured only before a subject changed") : row);
    if (added.empty())
      return;
    use(older.run.header);
    if (isStale)
      return;
    for (const Row& row : earlier.unjudged)
      if (added.contains(row.key()))
        comparison().unjudged.push_back(row);
    std::erase_if(earlier.scaling, [&](const judge::ScalingRow& row) {
      return std::ranges::count(comparison().scaling, row.workload, &judge::ScalingRow::workload) >
             0;
    });
    std::ranges::move(earlier.scaling, std::back_inserter(comparison().scaling));
    comparison().notes.push_back(
        fmt::format("{} that a newer run left out {} from run {}.", countOf(added.size(), "case"),
                    added.size() == 1 ? "is" : "are", older.run.header.id));
  }

  /// Adds the cases of `rows` through a chain of pairs. Returns those that have none, or adds them
  /// as missing.
  std::vector<Row> addByChain(const std::vector<Row>& rows, bool requiresAll) {
    std::set<CaseKey> cases;
    for (const Row& row : rows)
      cases.insert(row.key());
    const auto& [older, newer] = comparison().subjects;
    auto chained = chainRows(lookup, comparison().suite, older, newer, cases);
    if (!chained.empty())
      comparison().notes.push_back(fmt::format(
          "For {}, the ratios are chained through the pairs that lead from one commit to the "
          "other, which widens the intervals.",
          countOf(chained.size(), "case")));
    std::vector<Row> rest;
    for (const Row& row : rows)
      if (const auto found = chained.find(row.key()); found != chained.end())
        for (Row& each : std::exchange(found->second, {}))
          (each.verdict ? comparison().rows : comparison().unjudged).push_back(std::move(each));
      else if (!requiresAll)
        rest.push_back(row);
      else if (cases.erase(row.key()) > 0)
        comparison().rows.push_back(
            missingRow(row, "no pairs connect the two commits in this case"));
    return rest;
  }

  std::shared_ptr<const LoadedRun> requireNewest(const SubjectName& wanted,
                                                 const std::string& suite) {
    Entries entries = lookup.runsWith({wanted}, suite);
    // Anchors and bisections hold only some cases.
    std::ranges::sort(entries, {}, [](const Entry* entry) {
      return std::pair(entry->run.header.purpose > model::Purpose::Night, entry);
    });
    std::shared_ptr<const LoadedRun> newest = newestOf(entries);
    if (!newest)
      lookup.failToFind(wanted, suite);
    return newest;
  }

  void compareApart() {
    const MeasuredSubject newer = measuredSubjectOf(*requireNewest(head, ""), head, Head);
    const MeasuredSubject older =
        measuredSubjectOf(*requireNewest(base, newer.run().header.suite), base, Base);
    result.sides = {older, newer};
    // Every case of HEAD's, with its failures.
    Comparison alone = judge::compare(newer, newer);
    comparison() = {.base = older.name(),
                    .head = newer.name(),
                    .suite = alone.suite,
                    .suitePath = alone.suitePath,
                    .runs = {older.run().header.id, newer.run().header.id},
                    .subjects = {older.run().subjects[older.subject], alone.subjects[Head]},
                    .basis = judge::Basis::Chained};
    const std::vector<Row> rest =
        judge::isImported(newer.run()) ? alone.rows : addByChain(alone.rows, false);
    if (comparison().rows.empty()) {
      comparison() = judge::compare(older, newer);
      return;
    }
    // What BASE has and HEAD lacks, and what failed on the way, is as it would be without a chain.
    const std::set<CaseKey> chained = casesIn(comparison());
    std::vector<Row> others = rest;
    for (const Row& row : judge::compare(older, older).rows)
      if (!chained.contains(row.key()))
        others.push_back(row);
    if (others.empty())
      return;
    try {
      for (const Row& row : judge::compare(older, newer).rows)
        if (!chained.contains(row.key()))
          comparison().rows.push_back(row);
      comparison().notes.emplace_back(
          "The other cases are compared unpaired, so only a large change in time can be seen.");
    } catch (const InputError& error) {
      std::set<CaseKey> seen;
      for (const Row& row : others)
        if (seen.insert(row.key()).second)
          comparison().rows.push_back(missingRow(row, error.what()));
    }
  }

  void addAcknowledgements() {
    const history::Acknowledgements all(question.store);
    const auto& [older, newer] = comparison().subjects;
    if (all.all().empty() || newer.commit.empty())
      return;
    const std::optional<git::Repository> repository =
        history::repositoryOf(result.sides[Head].run());
    const auto holds = [&](const std::string& tip, const std::string& commit) {
      return tip == commit || (repository && repository->find(tip) && repository->find(commit) &&
                               repository->isAncestor(commit, tip));
    };
    for (const history::Acknowledgement& item : all.all()) {
      if (!holds(newer.commit, item.commit) || holds(older.commit, item.commit))
        continue;
      const std::string what =
          (item.from.empty() ? "" : git::shortHash(item.from) + "..") + git::shortHash(item.commit);
      comparison().acknowledged.push_back({item.commit, item.from, item.only, item.reason});
      comparison().notes.push_back(
          printable(fmt::format("Acknowledged between these two: {}{}{}.", what,
                                item.only.empty() ? "" : " on " + item.only,
                                item.reason.empty() ? "" : " (" + item.reason + ")")));
    }
  }

  const Question& question;
  Lookup lookup;
  SubjectName head;
  SubjectName base;
  Answer result;
  std::vector<std::string> doubts;
  model::Header oldest;  ///< Of the runs that were used.
  bool isNarrow = false; ///< All of them were.
};

} // namespace

Answer ask(const Question& question, const std::function<void(const std::string&)>& warn) {
  return Answerer(question, warn).answer();
}

} // namespace irfarm::gate
