#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/html/pages.h"
#include "harness/report/history_report.h"

namespace irfarm::cli {

int showHistory(const HistoryOptions& options) {
  requireNotStored(options.output, options.store);
  const store::Store store(options.store, warn);
  const history::History history =
      history::buildHistory(store, {options.suite, options.branch, options.only});
  if (options.format == "html")
    emit(html::historyPage(history), options.output);
  else if (options.format == "json")
    emit(report::historyJson(history), options.output);
  else
    emit(report::historyText(history, options.all), options.output);
  return options.check && history.alarms() ? Regression : Fine;
}

} // namespace irfarm::cli
