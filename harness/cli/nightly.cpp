#include "harness/cli/job.h"
#include "harness/cli/output.h"
#include "harness/cli/submit.h"
#include "harness/history/history.h"
#include "harness/html/pages.h"
#include "harness/nightly/watch.h"
#include "harness/report/history_report.h"
#include "harness/report/night_report.h"
#include "harness/suite/variables.h"
#include "harness/support/error.h"
#include "harness/support/process.h"
#include "harness/support/text.h"

#include <fmt/format.h>

namespace irfarm::cli {
namespace {

constexpr double notifySeconds = 300;

/// The branch that a night watches, and its place in the store.
class Branch {
public:
  Branch(const NightlyOptions& options, const suite::Suite& suite)
      : given(options.branch.empty() ? suite.nightly.branch : options.branch),
        name(given.empty() ? "HEAD" : given),
        ledger(options.store, suite.name, name, options.selection), fetches(!options.noFetch) {}

  /// Nothing if that is the last commit measured.
  std::optional<git::Commit> findNewHead(const git::Repository& repository) const {
    if (fetches)
      repository.fetch();
    git::Commit head = repository.fetchedTip(given);
    if (head.hash != ledger.read().head)
      return head;
    warn(fmt::format("nothing new: {} is still at {}", name, git::shortHash(head.hash)));
    return std::nullopt;
  }

  std::string given;
  std::string name;
  nightly::Ledger ledger;
  bool fetches;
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

/// False if the command failed.
bool notify(const suite::Suite& suite, const nightly::Night& night, int status,
            const fs::path& reports) {
  const auto text = [](std::string value) { return suite::Value{{std::move(value)}}; };
  const suite::Variables variables{{"verdict", text(report::nightVerdict(night))},
                                   {"status", text(std::to_string(status))},
                                   {"summary", text(report::nightSummary(night))},
                                   {"base", text(night.last ? night.last->hash : "")},
                                   {"head", text(night.head.hash)},
                                   {"reports", text(fs::absolute(reports))},
                                   {"suite_dir", text(suite.folder)}};
  try {
    const ProcessResult result =
        runProcess({.arguments = suite::expand(suite.nightly.notify, variables),
                    .folder = suite.folder,
                    .input = report::nightText(night),
                    .timeoutSeconds = notifySeconds});
    if (!result.succeeded())
      warn(fmt::format("the notify command {}\n{}", result.ending(), trim(result.error)));
    return result.succeeded();
  } catch (const InputError& error) {
    warn(std::string("the notify command: ") + error.what());
    return false;
  }
}

int keepWatch(const NightlyOptions& options, farm::Farm& farm) {
  Branch branch(options, farm.suite());
  const git::Repository& repository = farm.repository();
  if (!branch.ledger.tryLock()) {
    warn("another night of this suite and branch is still going, so this one does nothing");
    return Fine;
  }
  const std::optional<git::Commit> head = branch.findNewHead(repository);
  if (!head)
    return Fine;

  nightly::State state = branch.ledger.read();
  const nightly::Night night = nightly::watch(farm, branch.name, *head, state);
  const int status = statusOf(night, options.strict);
  const fs::path reports = branch.ledger.publish(head->hash, reportsOf(night, farm));
  farm.say("wrote the reports into " + reports.string());
  const bool isTold =
      farm.suite().nightly.notify.empty() || notify(farm.suite(), night, status, reports);
  // Last, so that a night that is killed is reported twice rather than never.
  if (state.head == head->hash)
    branch.ledger.write(state);
  emit(report::nightText(night));
  return status == Fine && !isTold ? Incomplete : status;
}

int submitNight(const NightlyOptions& options, const std::vector<GivenOption>& given) {
  const cluster::Profile profile = profileOf(options, options.cluster);
  cluster::Job job = jobOf(options, "nightly", "--no-fetch", given);
  const suite::Suite suite = loadSuite(options);
  const Branch branch(options, suite);
  if (!branch.findNewHead(build::openRepository(suite)))
    return Fine;
  job.name = "irfarm-nightly-" + branch.ledger.folder().filename().string();
  const fs::path earlier = branch.ledger.latest();
  job.isSingleton = true;
  job.waits = !options.noWait;
  const cluster::Submitted submitted = cluster::submit(profile, job);
  warn(fmt::format("job {} has its log in {}", submitted.id, submitted.log.string()));
  if (const fs::path reports = branch.ledger.latest(); reports != earlier)
    emit(readFile(reports / "night.txt"));
  return submitted.status.value_or(Fine);
}

} // namespace

int nightly(const NightlyOptions& options, const std::vector<GivenOption>& given) {
  if (!options.cluster.empty())
    return submitNight(options, given);
  return runJob(options, [&](farm::Farm& farm) { return keepWatch(options, farm); });
}

} // namespace irfarm::cli
