#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/record/fields.h"
#include "harness/report/table.h"
#include "harness/store/store.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::cli {

int list(const std::string& folder) {
  const store::Store store(folder, warn);
  report::Table table({"run", "state", "purpose", "suite", ">cases", "subjects"});
  for (const store::Entry& entry :
       fs::exists(folder) ? store.list() : std::vector<store::Entry>()) {
    const record::Run& run = entry.run;
    std::vector<std::string> subjects(run.subjects.size());
    std::ranges::transform(run.subjects, subjects.begin(), &record::Subject::name);
    table.add({run.header.id,
               entry.isJournal()     ? "unfinished"
               : run.header.complete ? "finished"
                                     : "stopped early",
               record::nameOf(run.header.purpose), run.header.suite,
               std::to_string(std::ranges::count(run.cases, false, &record::Case::startup)),
               fmt::format("{}", fmt::join(subjects, ", "))});
  }
  emit(table.isEmpty() ? fmt::format("No runs in {}.\n", folder) : table.render());
  return Fine;
}

} // namespace irfarm::cli
