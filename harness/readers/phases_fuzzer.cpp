#include "harness/base/support/fuzzing.h"
#include "harness/base/support/text.h"
#include "harness/readers/readers.h"

#include <cmath>
#include <set>

using namespace irfarm;

namespace {

/// What phases.h promises of every report.
void check(const readers::Report& report) {
  std::set<std::string> names;
  for (const readers::Phase& phase : report.phases) {
    fuzzing::require(names.insert(phase.name).second && validUtf8(phase.name) == phase.name);
    for (const auto& seconds : {phase.cpuSeconds, phase.wallSeconds, phase.deviceSeconds})
      fuzzing::require(std::isfinite(seconds.value_or(0)));
  }
  names.clear();
  for (const readers::Counter& counter : report.counters)
    fuzzing::require(names.insert(counter.name).second && std::isfinite(counter.value));
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace readers;
  for (const Reader& reader : allReaders())
    fuzzing::allow<InputError>([&] { check(reader.parse({data, size})); });
  return 0;
}
