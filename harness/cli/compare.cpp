#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/cli/verdict.h"
#include "harness/gate/gate.h"

namespace irfarm::cli {

int compare(const CompareOptions& options) {
  requireNotStored(options.output, options.store);
  const gate::Answer answer =
      gate::ask({options.base, options.head, options.store, options.run, options.suite}, warn);
  return emitVerdict(answer.comparison, answer.parties, options);
}

} // namespace irfarm::cli
