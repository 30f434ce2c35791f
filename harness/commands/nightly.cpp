#include "harness/commands/hunt.h"
#include "harness/commands/job.h"
#include "harness/commands/output.h"
#include "harness/commands/submit.h"
#include "harness/define/plan/selection.h"
#include "harness/inquire/bisect/touched.h"
#include "harness/inquire/nightly/branch.h"
#include "harness/inquire/nightly/outbox.h"
#include "harness/inquire/nightly/progress.h"
#include "harness/inquire/nightly/run_night.h"
#include "harness/lab/farm/farm_lab.h"
#include "harness/report/history_report.h"
#include "harness/report/html/pages.h"
#include "harness/report/hunt_report.h"
#include "harness/report/night_report.h"

#include <fmt/format.h>

namespace irfarm::commands {
namespace {

/// The nights of one suite on one branch.
class Nights {
public:
  Nights(const NightlyOptions& options, const suite::Suite& suite)
      : options(options), suite(suite),
        given(options.branch.empty() ? suite.nightly.branch : options.branch),
        name(given.empty() ? "HEAD" : given),
        nightFolder(options.store, suite.name, name, options.selection),
        outbox(suite, nightFolder.folder()), acknowledgements(options.store) {}

  nightly::Branch open(const git::Repository& repository) const {
    return {repository, given, nightFolder, suite, options.selection, !options.noFetch};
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
  nightly::NightFolder nightFolder;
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
      {"night.txt", report::nightText(night, {})},
      {"night.md", report::nightText(night, {.isMarkdown = true})},
      {"night.json", report::nightJson(night)},
      {"night.html", html::nightPage(night, store, farm.repository())}};
  // A job that is being stopped has no time for more.
  if (night.stopReason.empty()) {
    const history::History history = history::buildHistory(
        store, {.suite = night.suite, .branch = night.head.hash, .nights = night.historyNights});
    files["history.txt"] = report::historyText(history, {});
    files["history.md"] = report::historyText(history, {.isMarkdown = true});
    files["history.json"] = report::historyJson(history);
    files["history.html"] = html::historyPage(history);
  }
  return files;
}

nightly::Night measure(const Nights& nights, nightly::Branch& branch, farm::Farm& farm) {
  nightly::NightContext context{
      .graph = branch.graph,
      .acknowledgements = nights.acknowledgements.all(),
      .anchorNights = farm.suite().nightly.anchorNights,
      .now = model::secondsSince1970(),
      .findUnconfirmed = [&](std::size_t back) {
        return history::unconfirmed(history::buildHistory(
            farm.store(),
            {.suite = farm.suite().name, .branch = branch.head.hash, .nights = back}));
      }};
  const std::vector<std::unique_ptr<lab::Lab>> labs = farm::labsOf(farm);
  for (const std::unique_ptr<lab::Lab>& lab : labs)
    context.variants.push_back(lab.get());
  nightly::Night night = nightly::runNight(context, branch.head, branch.state);
  for (nightly::Check& check : night.checks)
    for (bisect::Bisection& bisection : check.bisections)
      bisect::addTouchedLines(bisection, farm.repository());
  night.suite = farm.suite().name;
  night.branch = nights.name;
  return night;
}

/// Once the night is reported and saved, so that a deadline or a failure costs only the hunt.
void huntInSpareTime(const nightly::Night& night, farm::Farm& farm, const fs::path& reports) {
  try {
    std::vector<git::Revision> revisions{{git::shortHash(night.head.hash), night.head}};
    if (night.last && night.last->hash != night.head.hash)
      revisions.insert(revisions.begin(), {git::shortHash(night.last->hash), *night.last});
    plan::ExperimentSpec spec{.installs = farm.build(revisions)};
    if (const std::string variant = plan::variantsOf(farm.suite(), farm.selection()).front();
        !variant.empty())
      spec.selection.subjects = {variant};
    const hunt::Hunt hunt =
        huntOn(farm, spec, {farm.suite().nightly.huntSeconds, night.head.depth});
    const std::string store = farm.store().path();
    publishFile(reports / "hunt.txt", report::huntText(hunt, store, {}));
    publishFile(reports / "hunt.json", report::huntJson(hunt));
    publishFile(reports / "hunt.html", html::huntPage(hunt, store));
    farm.say(fmt::format("the hunt has {}; see {}", report::huntAnswer(hunt),
                         (reports / "hunt.html").string()));
  } catch (const std::exception& error) {
    farm.say(fmt::format("no hunt tonight: {}", error.what()));
  }
}

int measureNight(const NightlyOptions& options, farm::Farm& farm) {
  using Turn = nightly::NightFolder::Turn;
  Nights nights(options, farm.suite());
  const git::Repository& repository = farm.repository();
  if (const Turn turn = nights.nightFolder.takeTurn(); turn != Turn::Ours) {
    warn(fmt::format(
        "another night of this suite and branch is still going{}, so this one does nothing",
        turn == Turn::Overdue ? " and may have hung" : ""));
    return turn == Turn::Overdue ? Incomplete : Fine;
  }
  nightly::Branch branch = nights.open(repository);
  const auto save = [&] {
    branch.state.head = branch.head.hash;
    branch.graph.remember(branch.state);
    nights.nightFolder.write(branch.state);
  };
  if (nights.isSettled(branch)) {
    // Progress records that were taken over from another name become its own.
    if (branch.state.head != branch.head.hash)
      save();
    return nights.finish(Fine);
  }

  const nightly::Night night = measure(nights, branch, farm);
  const int status = statusOf(night, options.strict);
  const bool isWhole = night.stopReason.empty() && night.isHeadBuilt;
  // Were a baseline lost with its report, the commits up to the next one would never be judged.
  if (isWhole && !night.last && !night.alarms())
    save();
  const fs::path reports = nights.nightFolder.publish(night.head.hash, reportsOf(night, farm));
  farm.say("wrote the reports into " + reports.string());
  nights.outbox.add({{"verdict", report::nightVerdict(night)},
                     {"status", std::to_string(status)},
                     {"summary", report::nightSummary(night)},
                     {"base", night.last ? night.last->hash : ""},
                     {"head", night.head.hash},
                     {"reports", fs::absolute(reports)}},
                    report::nightText(night, {}));
  const int finalStatus = nights.finish(status);
  emit(options.format == "json"
           ? report::nightJson(night)
           : report::nightText(night, styleFor(options.output, false, options.format)),
       options.output);
  // Last, so that a night that is killed is reported twice rather than never.
  if (isWhole) {
    save();
    if (farm.suite().nightly.huntSeconds > 0)
      huntInSpareTime(night, farm, reports);
  }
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
  job.name = "irfarm-nightly-" + nights.nightFolder.folder().filename().string();
  const fs::path earlier = nights.nightFolder.latest();
  job.isSingleton = true;
  job.waits = !options.noWait;
  const cluster::Submitted submitted = cluster::submit(profile, job);
  warn(fmt::format("job {} has its log in {}", submitted.id, submitted.log.string()));
  if (const fs::path reports = nights.nightFolder.latest(); reports != earlier)
    emit(readFile(reports / (options.format == "text"   ? "night.txt"
                             : options.format == "json" ? "night.json"
                                                        : "night.md")),
         options.output);
  // A compute node may have had no way to send it.
  return nights.finish(submitted.status.value_or(Fine));
}

} // namespace

int nightly(const NightlyOptions& options, const std::vector<GivenOption>& given) {
  requireNotStored(options.output, options.store);
  requireNotInSuite(options.output, options.suite);
  if (!options.cluster.empty())
    return submitNight(options, given);
  return runJob(options, [&](farm::Farm& farm) { return measureNight(options, farm); });
}

} // namespace irfarm::commands
