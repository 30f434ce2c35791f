#include "harness/define/suite/sections.h"

namespace irfarm::suite {

Nightly readNightly(const Table& table) {
  table.allowOnly({"branch", "notify", "anchor_nights", "hunt"});
  Nightly nightly{.branch = table.name("branch").value_or(""), .notify = table.command("notify")};
  nightly.anchorNights = table.count("anchor_nights", 0).value_or(nightly.anchorNights);
  nightly.huntSeconds = table.timeout("hunt").value_or(0);
  Variables variables;
  for (const char* name : {"verdict", "status", "summary", "base", "head", "reports", "suite_dir"})
    variables[name] = Value{{""}};
  table.checkVariables("notify", variables);
  return nightly;
}

} // namespace irfarm::suite
