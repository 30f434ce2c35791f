#include "compiler/phase/metrics.h"

#include <ctime>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace irfarm::compiler {
namespace {

double seconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

} // namespace

void Metrics::timePhase(std::string_view name, const std::function<void()>& work) {
  double wall = seconds(CLOCK_MONOTONIC);
  double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
  work();
  cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
  phases.push_back({std::string(name), cpu, seconds(CLOCK_MONOTONIC) - wall});
}

void Metrics::count(std::string_view name, std::int64_t value, std::string_view unit,
                    bool lowerIsBetter) {
  counters.push_back({std::string(name), value, std::string(unit), lowerIsBetter});
}

std::string Metrics::toJson() const {
  using llvm::json::Object;
  llvm::json::Array phaseList;
  for (const Phase& phase : phases)
    phaseList.push_back(
        Object{{"name", phase.name}, {"cpu_s", phase.cpuSeconds}, {"wall_s", phase.wallSeconds}});
  llvm::json::Array counterList;
  for (const Counter& counter : counters)
    counterList.push_back(Object{{"name", counter.name},
                                 {"value", counter.value},
                                 {"unit", counter.unit},
                                 {"better", counter.lowerIsBetter ? "lower" : "higher"},
                                 {"exact", true}});
  llvm::json::Value report =
      Object{{"phases", std::move(phaseList)}, {"counters", std::move(counterList)}};
  return llvm::formatv("{0:2}\n", report);
}

} // namespace irfarm::compiler
