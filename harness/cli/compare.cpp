#include "harness/cli/candidates.h"
#include "harness/cli/commands.h"
#include "harness/cli/verdict.h"
#include "harness/history/ancestry.h"
#include "harness/support/error.h"

#include <fmt/format.h>

namespace irfarm::cli {
namespace {

using record::Run;

/// A control holds one commit twice, and then BASE is the first and HEAD the second.
judge::Party partyOf(const judge::Evidence& evidence, const Wanted& wanted, judge::Side side) {
  const std::vector<std::uint32_t> found = wanted.subjectsIn(evidence.run());
  std::set<std::string> choices;
  for (const std::uint32_t index : found)
    choices.insert(evidence.run().subjects[index].variant + "@" + wanted.text);
  if (choices.size() > 1)
    throw InputError(fmt::format("run {} crossed '{}' with several subjects; name one of {}",
                                 evidence.run().header.id, wanted.text, fmt::join(choices, ", ")));
  return {&evidence, side == judge::Base ? found.front() : found.back()};
}

/// A name such as HEAD stays with the commit that was measured under it.
void noteIfMoved(judge::Comparison& comparison, const judge::Party& party, const Wanted& wanted) {
  const record::Subject& subject = party.run().subjects[party.subject];
  if (subject.depth == 0 || subject.name != wanted.text || subject.commit.starts_with(subject.name))
    return;
  const auto repository = history::repositoryOf(party.run());
  const auto now = repository ? repository->find(subject.name) : std::nullopt;
  if (now && now->hash != subject.commit)
    comparison.notes.push_back(fmt::format("{} was {} when it was measured, and is now {}.",
                                           subject.name, git::shortHash(subject.commit),
                                           git::shortHash(now->hash)));
}

} // namespace

int compare(const CompareOptions& options) {
  Candidates candidates(options);
  const Wanted head = candidates.resolve(options.head);
  const Wanted base = candidates.resolve(options.base);
  const auto compareIn = [&](const judge::Evidence& older, const judge::Evidence& newer) {
    const std::array parties{partyOf(older, base, judge::Base), partyOf(newer, head, judge::Head)};
    judge::Comparison comparison = judge::compare(parties[judge::Base], parties[judge::Head]);
    noteIfMoved(comparison, parties[judge::Base], base);
    if (head.text != base.text)
      noteIfMoved(comparison, parties[judge::Head], head);
    if (candidates.passedKilledRun)
      comparison.notes.emplace_back(
          "A newer run of these subjects was killed before it published, so "
          "this verdict may be stale; `irfarm run --resume` continues it.");
    const int status = emitVerdict(comparison, parties, options);
    return status == Fine && candidates.passedKilledRun ? Incomplete : status;
  };
  if (const std::optional<Run> run = candidates.newestWith({base, head})) {
    const judge::Evidence evidence(*run);
    return compareIn(evidence, evidence);
  }
  const Run headRun = candidates.require(head);
  const Run baseRun = candidates.require(base, headRun.header.suite);
  return compareIn(judge::Evidence(baseRun), judge::Evidence(headRun));
}

} // namespace irfarm::cli
