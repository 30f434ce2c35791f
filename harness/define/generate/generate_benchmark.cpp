#include <fcntl.h>

#include <benchmark/benchmark.h>

#include "harness/base/support/files.h"
#include "harness/define/generate/generate.h"

namespace irfarm::generate {
namespace {

std::int64_t bytesOf(const ShardSpec& request) {
  const TempFolder folder;
  const fs::path path = folder.path() / "input";
  emit(request, openFile(path, O_WRONLY | O_CREAT).get());
  return static_cast<std::int64_t>(fs::file_size(path));
}

/// Writes to /dev/null, so that the disk is not measured.
void emitFamily(benchmark::State& state, const FamilyInfo& info) {
  constexpr double ops = 200'000;
  const ShardSpec request{info.name, static_cast<std::uint64_t>(ops / info.opsPerUnit)};
  const Descriptor sink = openFile("/dev/null", O_WRONLY);
  while (state.KeepRunning())
    emit(request, sink.get());
  state.SetBytesProcessed(state.iterations() * bytesOf(request));
}

} // namespace
} // namespace irfarm::generate

int main(int argc, char** argv) {
  using namespace irfarm::generate;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv))
    return 2;
  for (const FamilyInfo& info : families())
    benchmark::RegisterBenchmark(("emit/" + info.name).c_str(), emitFamily, info)
        ->Unit(benchmark::kMillisecond);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
