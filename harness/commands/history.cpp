#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/report/history_report.h"
#include "harness/report/html/pages.h"

namespace irfarm::commands {

int showHistory(const HistoryOptions& options) {
  requireNotStored(options.output, options.store);
  const store::Store store(options.store, warn);
  const history::History history = history::buildHistory(store, options);
  if (options.format == "html")
    emit(html::historyPage(history), options.output);
  else if (options.format == "json")
    emit(report::historyJson(history), options.output);
  else
    emit(report::historyText(history, styleFor(options.output, options.all, options.format)),
         options.output);
  return options.check && history.alarms() ? Regression : Fine;
}

} // namespace irfarm::commands
