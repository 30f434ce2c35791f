#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/model/fields.h"
#include "harness/report/table.h"
#include "harness/store/store.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::commands {

int list(const std::string& folder) {
  const store::Store store(folder, warn);
  report::Table table({"run", "state", "purpose", "suite", ">cases", "subjects"});
  for (const store::Entry& entry :
       fs::exists(folder) ? store.list() : std::vector<store::Entry>()) {
    const model::Run& run = entry.run;
    std::vector<std::string> subjects(run.subjects.size());
    std::ranges::transform(run.subjects, subjects.begin(), &model::Subject::name);
    table.add({run.header.id,
               entry.isJournal()     ? "unfinished"
               : run.header.complete ? "finished"
                                     : "stopped early",
               model::nameOf(run.header.purpose), run.header.suite,
               std::to_string(std::ranges::count(run.cases, false, &model::Case::startup)),
               fmt::format("{}", fmt::join(subjects, ", "))});
  }
  emit(table.isEmpty() ? fmt::format("No runs in {}.\n", folder) : table.render());
  return Fine;
}

} // namespace irfarm::commands
