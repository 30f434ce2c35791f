#include "compiler/schedule/schedule.h"

#include "compiler/deabstract/rebuild.h"
#include "compiler/schedule/checker.h"
#include "compiler/schedule/cost_model.h"
#include "compiler/schedule/plan.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;
using namespace schedule;

LogicalResult reorder(ModuleOp module, const Options& options, Metrics& metrics) {
  Location nowhere = UnknownLoc::get(module.getContext());
  const std::string& path = options.schedule.profile;
  llvm::Expected<Profile> profile = path.empty() ? Profile() : Profile::read(path);
  if (!profile)
    return emitError(nowhere) << "cannot use the profile " << path << ": "
                              << llvm::toString(profile.takeError());
  CostModel costs(module, std::move(*profile));
  FailureOr<Program> program = readProgram(module, costs);
  if (failed(program))
    return failure();
  if (costs.ignoresProfile())
    emitWarning(nowhere) << "no name in the profile " << path << " matches a kernel or a transfer";
  FailureOr<Plan> plan = planProgram(*program, options);
  if (failed(plan))
    return failure();
  std::uint64_t limit = options.schedule.memoryLimit;
  if (options.scheduling && limit > 0 && std::cmp_greater(plan->peakBytes, limit))
    emitWarning(nowhere) << "the estimated peak of " << plan->peakBytes
                         << " bytes is over the memory limit of " << limit;
  applyOrders(*program, plan->orders);
  metrics.count("schedule.makespan", plan->makespan, "cycles");
  metrics.count("schedule.exposed_latency", plan->exposed, "cycles");
  metrics.count("schedule.peak_bytes", plan->peakBytes, "bytes");
  return success();
}

} // namespace

LogicalResult runSchedule(ModuleOp module, const Options& options, Metrics& metrics) {
  // No use or edge in an unreachable block may count for a token or a tensor.
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([](Region* region) { keepReachableBlocks(*region); });
  std::optional<ScheduleChecker> checker;
  if (options.schedule.check)
    checker.emplace(module);
  if (failed(reorder(module, options, metrics)) ||
      (checker && failed(checker->check(options.schedule.overlapLimits))))
    return failure();
  assignLifetimes(module);
  return success();
}

} // namespace irfarm::compiler
