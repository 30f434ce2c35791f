#include "harness/bisect/farm_trials.h"
#include "harness/cli/job.h"
#include "harness/cli/output.h"
#include "harness/cli/submit.h"
#include "harness/html/pages.h"
#include "harness/nightly/accounts.h"
#include "harness/nightly/branch.h"
#include "harness/nightly/outbox.h"
#include "harness/nightly/watch.h"
#include "harness/plan/selection.h"
#include "harness/report/history_report.h"
#include "harness/report/night_report.h"

#include <deque>
#include <fmt/format.h>

namespace irfarm::cli {
namespace {

/// The nights of one suite on one branch.
class Nights {
public:
  Nights(const NightlyOptions& options, const suite::Suite& suite)
      : options(options), suite(suite),
        given(options.branch.empty() ? suite.nightly.branch : options.branch),
        name(given.empty() ? "HEAD" : given),
        ledger(options.store, suite.name, name, options.selection), outbox(suite, ledger.folder()),
        acknowledgements(options.store) {}

  nightly::Branch open(const git::Repository& repository) const {
    return {repository, given, ledger, suite, options.selection, !options.noFetch};
  }

  /// It says so if it is.
  bool isSettled(const nightly::Branch& branch) const {
    if (!nightly::isSettled(branch.state, branch.head.hash, acknowledgements.all(), branch.graph))
      return false;
    warn(fmt::format("nothing new: {} is still at {}", name, git::shortHash(branch.head.hash)));
    return true;
  }

  /// Sends what is unsent. A night that nobody has heard of is not fine.
  int finish(int status) const { return outbox.send(warn) || status != Fine ? status : Incomplete; }

  const NightlyOptions& options;
  const suite::Suite& suite;
  std::string given;
  std::string name;
  nightly::Ledger ledger;
  nightly::Outbox outbox;
  history::Acknowledgements acknowledgements;
};

int statusOf(const nightly::Night& night, bool strict) {
  if (night.alarms())
    return Regression;
  const bool isUnsure = strict && night.last && night.verdict() == stats::Verdict::Inconclusive;
  return night.isIncomplete() || isUnsure ? Incomplete : Fine;
}

std::map<std::string, std::string> reportsOf(const nightly::Night& night, farm::Farm& farm) {
  const store::Store& store = farm.store();
  std::map<std::string, std::string> files{
      {"night.txt", report::nightText(night)},
      {"night.json", report::nightJson(night)},
      {"night.html", html::nightPage(night, store, farm.repository())}};
  // A job that is being stopped has no time for more.
  if (night.stopReason.empty()) {
    const history::History history =
        history::buildHistory(store, {.suite = night.suite, .branch = night.head.hash});
    files["history.txt"] = report::historyText(history, false);
    files["history.json"] = report::historyJson(history);
    files["history.html"] = html::historyPage(history);
  }
  return files;
}

nightly::Night measure(const Nights& nights, nightly::Branch& branch, farm::Farm& farm) {
  nightly::Means means{
      .graph = branch.graph,
      .acknowledgements = nights.acknowledgements.all(),
      .anchorNights = farm.suite().nightly.anchorNights,
      .now = record::secondsSince1970(),
      .findUnconfirmed = [&] {
        return history::unconfirmed(history::buildHistory(
            farm.store(), {.suite = farm.suite().name, .branch = branch.head.hash}));
      }};
  std::deque<bisect::FarmTrials> variants;
  for (const std::string& variant : plan::variantsOf(farm.suite(), farm.selection()))
    means.variants.push_back(&variants.emplace_back(farm, variant));
  nightly::Night night = nightly::watch(means, branch.head, branch.state);
  night.suite = farm.suite().name;
  night.branch = nights.name;
  return night;
}

int keepWatch(const NightlyOptions& options, farm::Farm& farm) {
  using Turn = nightly::Ledger::Turn;
  Nights nights(options, farm.suite());
  const git::Repository& repository = farm.repository();
  if (const Turn turn = nights.ledger.takeTurn(); turn != Turn::Ours) {
    warn(fmt::format(
        "another night of this suite and branch is still going{}, so this one does nothing",
        turn == Turn::Overdue ? " and may have hung" : ""));
    return turn == Turn::Overdue ? Incomplete : Fine;
  }
  nightly::Branch branch = nights.open(repository);
  const auto save = [&] {
    branch.state.head = branch.head.hash;
    branch.graph.remember(branch.state);
    nights.ledger.write(branch.state);
  };
  if (nights.isSettled(branch)) {
    // Accounts that were taken over from another name become its own.
    if (branch.state.head != branch.head.hash)
      save();
    return nights.finish(Fine);
  }

  const nightly::Night night = measure(nights, branch, farm);
  const int status = statusOf(night, options.strict);
  const fs::path reports = nights.ledger.publish(night.head.hash, reportsOf(night, farm));
  farm.say("wrote the reports into " + reports.string());
  nights.outbox.add({{"verdict", report::nightVerdict(night)},
                     {"status", std::to_string(status)},
                     {"summary", report::nightSummary(night)},
                     {"base", night.last ? night.last->hash : ""},
                     {"head", night.head.hash},
                     {"reports", fs::absolute(reports)}},
                    report::nightText(night));
  const int finalStatus = nights.finish(status);
  emit(report::nightText(night));
  // Last, so that a night that is killed is reported twice rather than never.
  if (night.stopReason.empty() && night.isHeadBuilt)
    save();
  return finalStatus;
}

int submitNight(const NightlyOptions& options, const std::vector<GivenOption>& given) {
  const cluster::Profile profile = profileOf(options, options.cluster);
  cluster::Job job = jobOf(options, "nightly", "--no-fetch", given);
  const suite::Suite suite = loadSuite(options);
  const Nights nights(options, suite);
  const git::Repository repository = build::openRepository(suite);
  const nightly::Branch branch = nights.open(repository);
  if (nights.isSettled(branch))
    return nights.finish(Fine);
  if (!options.noFetch)
    build::Builder(suite).prefetch(branch.commitsToBuild());
  job.name = "irfarm-nightly-" + nights.ledger.folder().filename().string();
  const fs::path earlier = nights.ledger.latest();
  job.isSingleton = true;
  job.waits = !options.noWait;
  const cluster::Submitted submitted = cluster::submit(profile, job);
  warn(fmt::format("job {} has its log in {}", submitted.id, submitted.log.string()));
  if (const fs::path reports = nights.ledger.latest(); reports != earlier)
    emit(readFile(reports / "night.txt"));
  // A compute node may have had no way to send it.
  return nights.finish(submitted.status.value_or(Fine));
}

} // namespace

int nightly(const NightlyOptions& options, const std::vector<GivenOption>& given) {
  if (!options.cluster.empty())
    return submitNight(options, given);
  return runJob(options, [&](farm::Farm& farm) { return keepWatch(options, farm); });
}

} // namespace irfarm::cli
