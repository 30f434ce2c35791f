#include "harness/base/support/fuzzing.h"
#include "harness/inquire/history/acknowledgements.h"
#include "harness/inquire/hunt/journal.h"
#include "harness/inquire/nightly/state.h"
#include "harness/lab/build/file_facts.h"
#include "harness/report/html/pages.h"
#include "harness/report/hunt_report.h"

using namespace irfarm;

namespace {

/// A store with only that file in it.
fs::path storeWith(const fs::path& name, std::string_view bytes) {
  static const TempFolder store;
  fs::create_directories(store.path() / name.parent_path());
  fs::rename(fuzzing::fileWith(bytes), store.path() / name);
  return store.path();
}

} // namespace

/// The small files of a store and of the build cache. Each reader gets every input.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string text(data, size);
  if (const auto hunt = hunt::findHunt(
          storeWith("hunts/1.jsonl", text), [](const auto&) { return true; }, [](const auto&) {})) {
    report::huntText(*hunt, "results", {});
    report::huntJson(*hunt);
    html::huntPage(*hunt, "results");
  }

  if (nightly::State state; fuzzing::allow<std::exception>([&] { state = nightly::stateIn(text); }))
    fuzzing::require(nightly::commitsIn(nightly::stateIn(nightly::toText(state))) ==
                     nightly::commitsIn(state));

  const history::Acknowledgements accepted(storeWith("acknowledged/1.json", text));
  fuzzing::require(accepted.all().size() + accepted.problems().size() == 1);

  const build::FileFacts facts = build::factsIn(text);
  fuzzing::require(build::factsIn(build::toText(facts)).size() == facts.size());
  return 0;
}
