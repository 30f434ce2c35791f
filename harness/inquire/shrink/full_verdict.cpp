#include "harness/inquire/shrink/full_verdict.h"

#include "harness/base/support/secrets.h"
#include "harness/judge/causes.h"
#include "harness/lab/farm/farm_lab.h"
#include "harness/lab/farm/job.h"
#include "harness/lab/farm/stop_signal.h"

#include <sys/eventfd.h>

namespace irfarm::shrink {
namespace {

/// A job ends by asking this process to stop. Only a signal's request may outlast it.
void withdrawStop() {
  eventfd_t requests = 0;
  ::eventfd_read(farm::watchForStop(), &requests);
  if (farm::stopSignal() != 0)
    farm::requestStop();
}

} // namespace

const judge::Row* slowerRowOf(const judge::Comparison& comparison) {
  const auto lossOf = [](const judge::Row* row) {
    return row->level[judge::Head] - row->level[judge::Base];
  };
  const judge::Row* slower = nullptr;
  for (const model::Metric metric : {metrics::cpu, metrics::wall})
    for (const judge::Row& row : comparison.rows)
      if (row.verdict == stats::Verdict::Regressed && !judge::isBroken(row) &&
          row.series->metric == metric && (!slower || lossOf(&row) > 2 * lossOf(slower)))
        slower = &row;
  return slower;
}

FullVerdict compareInFull(const ab::Settings& options, bool isTerminal) {
  FullVerdict verdict;
  const TempFolder store;
  farm::runJob({.loadSuite = [&] { return ab::suiteOf(options); },
                .store = store.path(),
                .isTerminal = isTerminal},
               [&](farm::Farm& farm) {
                 farm::FarmLab lab(farm, "", true);
                 verdict.trial = ab::compareCommands(lab, options).front();
                 return 0;
               });
  withdrawStop();
  throwIfCancelled(farm::watchForStop());
  judge::Comparison& comparison = verdict.trial.comparison;
  comparison.runs = {};
  comparison.notes.insert(comparison.notes.begin(),
                          {secrets::masked("A is " + options.commands[0]),
                           secrets::masked("B is " + options.commands[1])});
  if (const judge::Row* row = slowerRowOf(comparison)) {
    verdict.isSlower = true;
    for (const judge::Cause& cause : judge::causesOf(row->explanation))
      verdict.causes.push_back({cause.function, cause.path});
  }
  return verdict;
}

} // namespace irfarm::shrink
