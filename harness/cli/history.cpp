#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/report/history_report.h"

namespace irfarm::cli {

int showHistory(const HistoryOptions& options) {
  const history::History history = history::buildHistory(
      store::Store(options.store, warn), {options.suite, options.branch, options.only});
  emit(options.format == "json" ? report::historyJson(history)
                                : report::historyText(history, options.all),
       options.output);
  return options.check && history.alarms() ? Regression : Fine;
}

} // namespace irfarm::cli
