#include "harness/base/support/fuzzing.h"
#include "harness/base/support/hash.h"
#include "harness/base/support/text.h"
#include "harness/judge/comparison.h"
#include "harness/store/journal.h"

#include <fmt/format.h>

using namespace irfarm;

/// Each line gets its checksum here, or no mutation would reach the reader. Whatever that accepts
/// must then be judged without fault.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string journal;
  for (const std::string_view line : split(trim({data, size}), '\n'))
    journal += fmt::format("{:016x} {}\n", hashBytes(line), line);
  const fs::path path = fuzzing::fileWith(journal);
  model::Run run;
  if (!fuzzing::allow<std::exception>(
          [&] { run = store::readJournal(path, store::Extent::Whole).run; }))
    return 0;
  const judge::Evidence evidence(run);
  for (std::uint32_t head = 0; head < run.subjects.size(); ++head)
    judge::compare({&evidence, 0}, {&evidence, head});
  return 0;
}
