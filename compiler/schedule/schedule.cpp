#include "compiler/schedule/schedule.h"

#include "compiler/schedule/checker.h"
#include "compiler/schedule/cost_model.h"
#include "compiler/schedule/plan.h"

namespace irfarm::compiler {
namespace {

using namespace mlir;
using namespace schedule;

LogicalResult reorder(ModuleOp module, const Options& options, Metrics& metrics) {
  const std::string& path = options.schedule.profile;
  llvm::Expected<Profile> profile = path.empty() ? Profile() : Profile::read(path);
  if (!profile)
    return emitError(UnknownLoc::get(module.getContext()))
           << "cannot use the profile " << path << ": " << llvm::toString(profile.takeError());
  CostModel costs(module, std::move(*profile));
  FailureOr<Program> program = readProgram(module, costs);
  if (failed(program))
    return failure();
  FailureOr<Plan> plan = planProgram(*program, options);
  if (failed(plan))
    return failure();
  applyOrders(*program, plan->orders);
  metrics.count("schedule.makespan", plan->makespan, "cycles");
  metrics.count("schedule.exposed_latency", plan->exposed, "cycles");
  metrics.count("schedule.peak_bytes", plan->peakBytes, "bytes");
  return success();
}

} // namespace

LogicalResult runSchedule(ModuleOp module, const Options& options, Metrics& metrics) {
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
