#include "harness/commands/shrink.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/commands/output.h"
#include "harness/commands/rank_reports.h"
#include "harness/inquire/shrink/summary.h"
#include "harness/lab/farm/world.h"
#include "harness/report/report.h"

namespace irfarm::commands {

int shrinkInput(ShrinkOptions options) {
  if (farm::World::isLaunched())
    throw InputError("shrink runs alone, not under mpirun or srun's MPI");
  for (const std::string& line : options.commands)
    for (const std::string_view word : split(line, ' '))
      requireNotInput(options.output, word);
  options.isTerminal = joinJob();
  const shrink::Shrunk result = shrink::shrinkFile(options);
  if (result.text.empty() && result.ending == shrink::Ending::Interrupted) {
    warn("stopped before the original was judged, so nothing was cut");
    return Incomplete;
  }
  emit(shrink::summaryOf(result, options.input, options.output));
  if (result.verdict)
    emit("\n" + report::textReport(result.verdict->trial.comparison, styleFor()));
  return result.verdict && !result.isInDoubt ? Fine : Incomplete;
}

} // namespace irfarm::commands
