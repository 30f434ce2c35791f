#include "harness/lab/measure/instrument.h"

#include <algorithm>

namespace irfarm::measure {

#define IRFARM_EACH(file)                                                                          \
  namespace file {                                                                                 \
  Instrument instrument();                                                                         \
  } // NOLINT(bugprone-macro-parentheses)
#include "harness/lab/measure/instruments.inc"
#undef IRFARM_EACH

const std::vector<Instrument>& instruments() {
  static const std::vector<Instrument> all{
#define IRFARM_EACH(file) file::instrument(),
#include "harness/lab/measure/instruments.inc"
  };
  return all;
}

const Instrument* instrumentOf(const model::Workload& workload) {
  const auto found = std::ranges::find(instruments(), workload.instrument, &Instrument::name);
  return found == instruments().end() ? nullptr : &*found;
}

} // namespace irfarm::measure
