#include "harness/suite/sections.h"

namespace irfarm::suite {

Nightly readNightly(const Table& table) {
  table.allowOnly({"branch", "notify", "anchor_nights"});
  Nightly nightly{.branch = table.name("branch").value_or(""), .notify = table.command("notify")};
  nightly.anchorNights = table.count("anchor_nights", 0).value_or(nightly.anchorNights);
  Variables variables;
  for (const char* name : {"verdict", "status", "summary", "base", "head", "reports", "suite_dir"})
    variables[name] = Value{{""}};
  table.checkVariables("notify", variables);
  return nightly;
}

} // namespace irfarm::suite
