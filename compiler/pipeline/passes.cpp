#include "compiler/pipeline/passes.h"

#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// The options that only `--schedule` has.
struct ScheduleFlags {
  explicit ScheduleFlags(Pass& pass) : pass(pass) {}

  /// Returns what is wrong, or an empty string.
  std::string addTo(Options& options) const {
    options.scheduling = scheduling;
    options.schedule.profile = profile;
    options.schedule.memoryLimit = memoryLimit;
    options.schedule.reruns = reruns;
    options.schedule.check = check;
    if (reruns > maxReruns)
      return "reruns is " + std::to_string(reruns) + ", and the most is " +
             std::to_string(maxReruns);
    if (memoryLimit > maxMemoryLimit)
      return "memory-limit is " + std::to_string(memoryLimit) + ", and the most is " +
             std::to_string(maxMemoryLimit);
    if (reruns > 0 && memoryLimit == 0)
      return "reruns requires memory-limit";
    for (const std::string& text : overlapLimits)
      if (std::string problem = options.schedule.addOverlapLimit(text); !problem.empty())
        return problem;
    for (const std::string& text : sharedBandwidth)
      if (std::string problem = options.schedule.addSharedBandwidth(text); !problem.empty())
        return problem;
    return "";
  }

  using Help = llvm::cl::desc;
  template <typename T>
  using One = Pass::Option<T>;
  using List = Pass::ListOption<std::string>;

  Pass& pass;
  One<bool> scheduling{pass, "scheduling", Help("Hide latency"), llvm::cl::init(true)};
  List overlapLimits{pass, "overlap-limit", Help("RESOURCE=N transfers may be in flight")};
  List sharedBandwidth{pass, "shared-bandwidth", Help("Resources whose transfers slow each other")};
  One<std::string> profile{pass, "profile", Help("Measured times, as JSON")};
  One<std::uint64_t> memoryLimit{pass, "memory-limit", Help("A soft limit, in bytes")};
  One<unsigned> reruns{pass, "reruns", Help("Schedules to try again, at 0.9 of the limit")};
  One<bool> check{pass, "check", Help("Validate the schedule with a separate checker")};
};

class PhasePass : public PassWrapper<PhasePass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PhasePass)

  explicit PhasePass(const IrPhase& phase) : phase(phase) { addOwnOptions(); }
  PhasePass(const PhasePass& other) : PassWrapper(other), phase(other.phase) { addOwnOptions(); }

  StringRef getName() const override { return phase.passName; }
  StringRef getArgument() const override { return phase.passName; }
  StringRef getDescription() const override { return phase.summary; }

  void getDependentDialects(DialectRegistry& registry) const override {
    irf::registerDialects(registry);
  }

  void runOnOperation() override {
    Options options;
    for (const std::string& name : legacy) {
      if (!llvm::is_contained(legacyNames, name)) {
        emitError(getOperation().getLoc()) << "unknown algorithm '" << name << "'";
        return signalPassFailure();
      }
      options.legacy.insert(name);
    }
    if (std::string problem = scheduleFlags ? scheduleFlags->addTo(options) : "";
        !problem.empty()) {
      emitError(getOperation().getLoc(), problem);
      return signalPassFailure();
    }
    if (target && !llvm::is_contained(targetNames, target->getValue())) {
      emitError(getOperation().getLoc()) << "unknown target '" << target->getValue() << "'";
      return signalPassFailure();
    }
    if (target)
      options.target = target->getValue();
    Metrics metrics;
    if (failed(phase.run(getOperation(), options, metrics)))
      return signalPassFailure();
    if (printMetrics)
      llvm::errs() << metrics.toJson();
  }

private:
  void addOwnOptions() {
    if (phase.name == "schedule")
      scheduleFlags.emplace(*this);
    if (phase.name == "dispatch")
      target.emplace(*this, "target", llvm::cl::desc("Where kernels run"), llvm::cl::init("host"));
  }

  ListOption<std::string> legacy{*this, "legacy", llvm::cl::desc("Reconstructed bugs to use")};
  Option<bool> printMetrics{*this, "metrics", llvm::cl::desc("Print counters to standard error")};
  std::optional<ScheduleFlags> scheduleFlags;
  std::optional<Option<std::string>> target;
  const IrPhase& phase;
};

} // namespace

void registerPasses() {
  for (const IrPhase& phase : irPhases())
    registerPass([&phase] { return std::make_unique<PhasePass>(phase); });
}

} // namespace irfarm::compiler
