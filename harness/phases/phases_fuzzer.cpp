#include "harness/phases/phases.h"
#include "harness/support/fuzzing.h"
#include "harness/support/text.h"

#include <cmath>
#include <set>

using namespace irfarm;

namespace {

/// What phases.h promises of every report.
void check(const phases::Report& report) {
  std::set<std::string> names;
  for (const phases::Phase& phase : report.phases) {
    fuzzing::require(names.insert(phase.name).second && validUtf8(phase.name) == phase.name);
    for (const auto& seconds : {phase.cpuSeconds, phase.wallSeconds, phase.deviceSeconds})
      fuzzing::require(std::isfinite(seconds.value_or(0)));
  }
  names.clear();
  for (const phases::Counter& counter : report.counters)
    fuzzing::require(names.insert(counter.name).second && std::isfinite(counter.value));
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace phases;
  for (const auto read : {readIrfarm, readMlirTiming, readTimeTrace, readGoogleBenchmark})
    fuzzing::allow<ReadError>([&] { check(read({data, size})); });
  return 0;
}
