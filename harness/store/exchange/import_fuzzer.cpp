#include "harness/base/support/error.h"
#include "harness/base/support/fuzzing.h"
#include "harness/judge/comparison.h"
#include "harness/store/exchange/exported.h"
#include "harness/store/exchange/runs.h"

#include <nlohmann/json.hpp>
#include <utility>

using namespace irfarm;
using namespace irfarm::exchange;

namespace {

std::string tidy(const Excerpt& excerpt, bool isJson) {
  std::string text;
  const Excerpt* next = &excerpt;
  writeTidy(
      isJson, [&] { return std::exchange(next, nullptr); },
      [&](std::string_view part) { text += part; });
  return text;
}

void check(const model::Run& run) {
  model::checkIndices(run);
  const judge::Evidence evidence(run);
  const judge::Evidence again(run);
  judge::compare({&evidence, 0}, {&again, 0});

  const Excerpt all{run, {true}, std::vector(run.cases.size(), true)};
  std::string report;
  writeGoogleBenchmark(all, [&](std::string_view part) { report += part; });
  fuzzing::require(nlohmann::json::accept(report));
  fuzzing::require(nlohmann::json::accept(tidy(all, true)));
  const Imported back = readImport("export", tidy(all, false));
  fuzzing::require(back.batches.size() == 1 &&
                   back.batches[0].executions.size() == run.samples.size());
}

} // namespace

/// Whatever is imported must be a sound run, which can be judged, exported and imported again.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  Source source{"input"};
  if (fuzzing::allow<InputError>([&] {
        source.content = readImport("input", {data, size});
        applyLabels(source, {.subject = "subject"});
      }))
    makeRuns({source}, 0.02, {}, check);
  return 0;
}
