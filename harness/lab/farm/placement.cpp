#include "harness/lab/farm/placement.h"

#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <unistd.h>
#include <utility>

namespace irfarm::farm {
namespace {

std::optional<std::uint64_t> firstOf(std::initializer_list<const char*> variables) {
  for (const char* name : variables)
    if (const char* value = std::getenv(name))
      return std::strtoull(value, nullptr, 10);
  return std::nullopt;
}

/// `srun --pty bash` makes its shell a task, which leads a session. What the user types there
/// inherits the task's variables, but the other tasks don't run it.
bool isTypedInTask() {
  const std::optional<std::uint64_t> task = firstOf({"SLURM_TASK_PID"});
  return task && std::cmp_equal(*task, ::getsid(0)) && !std::cmp_equal(*task, ::getpid());
}

} // namespace

Placement ownPlacement() {
  if (!std::getenv("OMPI_COMM_WORLD_RANK") && isTypedInTask())
    return {};
  // Slurm's come last: under mpirun, they describe its daemons.
  const auto mpiRank = firstOf({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"});
  return {.offersMpi = mpiRank.has_value(),
          .rank = mpiRank.value_or(firstOf({"SLURM_PROCID"}).value_or(0)),
          .ranks =
              firstOf({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}).value_or(1)};
}

} // namespace irfarm::farm
