#include "harness/inquire/hunt/search.h"

#include "harness/base/support/hash.h"
#include "harness/base/support/text.h"
#include "harness/inquire/hunt/journal.h"
#include "harness/inquire/hunt/strategy.h"
#include "harness/store/run_file.h"

#include <fmt/format.h>

namespace irfarm::hunt {

namespace {

/// A revision counts as the suite's subject that it was crossed with.
const std::string& subjectOf(const Header& header) {
  const model::Subject& head = header.subjects.back();
  return head.commit.empty() ? head.name : head.variant;
}

/// The newest of the same subject, or of one that the suite no longer has, which this one replaced.
std::optional<Hunt> findEarlier(const Header& header, const Context& context) {
  return findHunt(
      context.store,
      [&](const Header& each) {
        return each.lineage == header.lineage &&
               (subjectOf(each) == subjectOf(header) ||
                std::ranges::count(context.listedSubjects, subjectOf(each)) == 0);
      },
      context.say);
}

} // namespace

Header headerOf(const suite::Suite& suite, const plan::Experiment& experiment,
                std::vector<std::string> passes) {
  const suite::Hunt& table = suite.hunt.value();
  return {.id = store::newRunId(model::secondsSince1970()),
          .suite = suite.name,
          .suitePath = suite.path,
          .language = table.language,
          .lineage = hashBytes(
              fmt::format("{}\n{}\n{}", suite.name, table.language, shellJoin(table.command))),
          .fingerprint = experiment.run.header.fingerprint,
          .subjects = experiment.run.subjects,
          .passes = std::move(passes),
          .arePassesChosen = !table.passes.empty()};
}

Hunt search(Header header, const suite::Hunt& table, const Settings& settings,
            const Context& context) {
  header.seed = settings.seed;
  if (settings.budgetSeconds > 0)
    header.budgetSeconds = settings.budgetSeconds;
  const std::optional<Hunt> earlier = findEarlier(header, context);
  const bool resumes = settings.resume && earlier && !earlier->isFinished &&
                       earlier->header.fingerprint == header.fingerprint;
  if (settings.resume && !resumes)
    context.say("no unfinished hunt has this suite and these subjects, so a new one starts");
  if (earlier)
    for (const Entry& entry : earlier->ranked())
      if (entry.status != Status::Mended)
        header.inherited.push_back(entry);
  Hunt hunt = resumes ? *earlier : Hunt(std::move(header));
  Journal journal(context.store, hunt.header, resumes);
  Strategy strategy(hunt, earlier && !resumes ? std::span<const Trial>(earlier->trials)
                                              : std::span<const Trial>());
  const double budget =
      settings.budgetSeconds > 0 ? settings.budgetSeconds : hunt.header.budgetSeconds;
  const double started = context.now() - hunt.seconds;
  context.say(fmt::format("{}hunt {}: {} {} for {}", resumes ? "resuming " : "", hunt.header.id,
                          hunt.header.passes.size(),
                          hunt.header.passes.size() == 1 ? "pass" : "passes",
                          formatSeconds(std::max(budget - hunt.seconds, 0.0))));

  const Source next = [&]() -> std::optional<probe::Assignment> {
    const double left = budget - (context.now() - started);
    if (left <= 0)
      return std::nullopt;
    probe::Assignment assignment = strategy.next();
    assignment.secondsLeft = left;
    assignment.hangSeconds = table.hangSeconds;
    assignment.command = table.command;
    return assignment;
  };
  const Sink take = [&](const probe::Report& report) {
    // Another job had the cores.
    if (report.shape.empty())
      return;
    const std::size_t known = hunt.entries.size();
    hunt.add(report, context.now() - started);
    journal.add(report, hunt.seconds);
    for (const Entry& entry : std::span(hunt.entries).subspan(known))
      context.say(fmt::format("after {}: {} grows as n^{:.1f}{}", formatSeconds(hunt.seconds),
                              entry.name(), entry.exponent,
                              entry.causes.empty() ? "" : " in " + entry.causes.front().function));
  };
  if (const std::optional<std::string> reason = context.measure(next, take)) {
    context.say(fmt::format("stopped early: {}. Continue with --resume", *reason));
  } else {
    hunt.seconds = context.now() - started;
    hunt.isFinished = true;
    journal.finish(hunt.seconds);
  }
  return hunt;
}

} // namespace irfarm::hunt
