#include "harness/exchange/exported.h"
#include "harness/exchange/runs.h"
#include "harness/judge/comparison.h"
#include "harness/support/error.h"
#include "harness/support/fuzzing.h"

#include <nlohmann/json.hpp>

using namespace irfarm;
using namespace irfarm::exchange;

namespace {

std::string tidy(const Excerpt& excerpt, TidyWriter::Format format) {
  std::string text;
  TidyWriter writer(format, [&](std::string_view part) { text += part; });
  writer.add(excerpt);
  writer.finish();
  return text;
}

void check(const record::Run& run) {
  record::checkIndices(run);
  const judge::Evidence evidence(run);
  const judge::Evidence again(run);
  judge::compare({&evidence, 0}, {&again, 0});

  const Excerpt all{run, {true}, std::vector(run.cases.size(), true)};
  std::string report;
  writeGoogleBenchmark(all, [&](std::string_view part) { report += part; });
  fuzzing::require(nlohmann::json::accept(report));
  fuzzing::require(nlohmann::json::accept(tidy(all, TidyWriter::Format::Json)));
  const Imported back = readImport("export", tidy(all, TidyWriter::Format::Csv));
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
