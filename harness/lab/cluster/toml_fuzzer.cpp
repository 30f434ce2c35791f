#include "harness/base/support/error.h"
#include "harness/base/support/fuzzing.h"
#include "harness/base/support/quantities.h"
#include "harness/define/plan/plan.h"
#include "harness/lab/cluster/batch_script.h"

#include <cmath>

using namespace irfarm;

/// The bytes as a suite, a cluster profile, and each kind of quantity.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  // That pattern could list the whole disk.
  if (bytes.find("/*") != std::string_view::npos)
    return -1;
  const fs::path path = fuzzing::fileWith(bytes);
  fuzzing::allow<InputError>(
      [&] { plan::makeExperiment(suite::loadSuite(path, "/"), plan::ExperimentSpec()); });
  fuzzing::allow<InputError>(
      [&] { cluster::batchScript(cluster::loadProfile(path), {"job", {"run"}, "logs"}); });
  fuzzing::allow<InputError>([&] { fuzzing::require(std::isfinite(parseDuration(bytes))); });
  fuzzing::allow<InputError>([&] { fuzzing::require(std::isfinite(parsePercent(bytes))); });
  fuzzing::allow<InputError>([&] { parseBytes(bytes); });
  return 0;
}
