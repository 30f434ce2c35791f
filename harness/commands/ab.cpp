#include "harness/base/support/error.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/commands/commands.h"
#include "harness/commands/output.h"
#include "harness/commands/rank_reports.h"
#include "harness/commands/verdict.h"
#include "harness/lab/farm/farm_lab.h"
#include "harness/lab/farm/job.h"

namespace irfarm::commands {

int ab(const AbOptions& options) {
  if (farm::World::isLaunched())
    throw InputError("ab runs alone, not under mpirun or srun's MPI");
  suite::Suite suite = ab::suiteOf(options);
  for (const std::string& line : options.commands)
    for (const std::string_view word : split(line, ' '))
      requireNotInput(options.output, word);
  const TempFolder temporary;
  std::vector<lab::Trial> trials;
  farm::runJob({.loadSuite = [&] { return suite; },
                .store = options.store.empty() ? temporary.path() : fs::path(options.store),
                .isTerminal = joinJob(),
                .explains = options.explains},
               [&](farm::Farm& farm) {
                 farm::FarmLab lab(farm, "", true);
                 trials = ab::compareCommands(lab, options);
                 return Fine;
               });
  const judge::Evidence evidence(*trials.front().run);
  const std::vector<std::uint32_t> heads = model::headsOf(evidence.run());
  const auto describe = [&](std::uint32_t subject) {
    return secrets::masked(options.commands.size() == 1
                               ? "The command is " + options.commands[0]
                               : suite.subjects[subject].name + " is " + options.commands[subject]);
  };
  std::vector<judge::Comparison> comparisons;
  std::vector<Sides> sides;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    judge::Comparison& comparison = comparisons.emplace_back(std::move(trials[index].comparison));
    sides.push_back({{{&evidence, 0}, {&evidence, heads[index]}}});
    if (options.store.empty())
      comparison.runs = {};
    if (options.commands.size() > 1)
      comparison.notes.insert(comparison.notes.begin(), describe(heads[index]));
    comparison.notes.insert(comparison.notes.begin(), describe(0));
  }
  return emitVerdict(comparisons, sides, options);
}
} // namespace irfarm::commands
