#include "harness/commands/commands.h"
#include "harness/commands/job.h"
#include "harness/commands/output.h"
#include "harness/commands/verdict.h"
#include "harness/inquire/gate/gate.h"

namespace irfarm::commands {

int compare(const CompareOptions& options) {
  requireNotStored(options.output, options.store);
  const gate::Answer answer = gate::ask(options, warn);
  requireNotInSuite(options.output, answer.sides[judge::Head].run().header.suitePath);
  return emitVerdict({&answer.comparison, 1}, {&answer.sides, 1}, options);
}

} // namespace irfarm::commands
