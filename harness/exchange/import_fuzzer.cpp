#include "harness/exchange/runs.h"
#include "harness/judge/comparison.h"
#include "harness/support/error.h"
#include "harness/support/fuzzing.h"

using namespace irfarm;

/// Whatever is imported must be a sound run, which can be judged.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  fuzzing::allow<InputError>([&] {
    exchange::Source source{"input", exchange::readImport("input", {data, size})};
    exchange::applyLabels(source, {.subject = "subject"});
    exchange::makeRuns({source}, 0.02, {}, [](const record::Run& run) {
      record::checkIndices(run);
      const judge::Evidence evidence(run);
      const judge::Evidence again(run);
      judge::compare({&evidence, 0}, {&again, 0});
    });
  });
  return 0;
}
