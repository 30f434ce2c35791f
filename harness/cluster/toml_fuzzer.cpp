#include "harness/cluster/batch_script.h"
#include "harness/plan/plan.h"
#include "harness/suite/quantities.h"
#include "harness/support/error.h"
#include "harness/support/fuzzing.h"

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
      [&] { plan::makePlan(suite::loadSuite(path, "/"), plan::Selection()); });
  fuzzing::allow<InputError>(
      [&] { cluster::batchScript(cluster::loadProfile(path), {"job", {"run"}, "logs"}); });
  fuzzing::allow<InputError>([&] { fuzzing::require(std::isfinite(suite::parseDuration(bytes))); });
  fuzzing::allow<InputError>([&] { fuzzing::require(std::isfinite(suite::parsePercent(bytes))); });
  fuzzing::allow<InputError>([&] { suite::parseBytes(bytes); });
  return 0;
}
