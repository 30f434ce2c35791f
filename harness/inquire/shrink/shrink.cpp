#include "harness/inquire/shrink/shrink.h"

#include "harness/base/support/bounded_file.h"
#include "harness/base/support/error.h"
#include "harness/base/support/output_file.h"
#include "harness/base/support/text.h"
#include "harness/inquire/shrink/command_measurer.h"
#include "harness/inquire/shrink/generated.h"
#include "harness/inquire/shrink/reducers.h"
#include "harness/inquire/shrink/tuning.h"
#include "harness/lab/farm/progress.h"

#include <fmt/format.h>

namespace irfarm::shrink {
namespace {

/// Its tokens and checkpoints take some twenty times as much.
constexpr std::size_t maxInputBytes = 256 << 20;

void requireOwnFile(const Settings& settings) {
  std::error_code ignored;
  if (fs::equivalent(settings.input, settings.output, ignored))
    throw InputError("-o: " + settings.output.string() + " is the input, and is left as it is");
  if (settings.output.empty() || settings.output == "-" ||
      (fs::exists(settings.output) && !fs::is_regular_file(settings.output)))
    throw InputError("-o must name a plain file, since each better result replaces the last");
  // So that a folder that cannot be written is found before anything is measured.
  const OutputFile trial(settings.output);
}

void publish(const fs::path& path, const std::string& text) {
  OutputFile file(path);
  file.write(text);
  file.finish();
}

/// A line for each stage, and one every few seconds within it.
class ProgressLog {
public:
  explicit ProgressLog(bool isTerminal)
      : progress(isTerminal), pause(std::chrono::seconds(isTerminal ? 2 : 10)) {}

  void operator()(const std::string& stage, const Search* search) {
    if (search)
      state = describe(*search);
    const auto now = std::chrono::steady_clock::now();
    if (search && now - lastShown < pause)
      return;
    lastShown = now;
    progress.say(stage + state);
  }

private:
  static std::string describe(const Search& search) {
    const Checkpoint& best = search.best();
    return fmt::format(" ({} after {}; B loses {})",
                       formatBytes(static_cast<double>(best.text.size())),
                       countOf(search.testCount(), "test"), formatSeconds(best.slowdown.excess()));
  }

  farm::Progress progress;
  std::chrono::steady_clock::duration pause;
  std::chrono::steady_clock::time_point lastShown;
  std::string state;
};

} // namespace

Shrunk shrinkFile(const Settings& settings) {
  const Language language = languageOf(settings.input);
  std::string original = readBounded(settings.input, maxInputBytes, "an input to shrink");
  requireOwnFile(settings);
  CommandMeasurer measurer(settings);
  std::optional<Reducers> reducers;
  if (!originOf(original))
    reducers.emplace(language, settings.commands,
                     "input" + lowerCase(settings.input.extension().string()),
                     tuning::patienceShare * settings.budgetSeconds);
  ProgressLog log(settings.isTerminal);
  Result result = shrinkText(
      original, language, settings.budgetSeconds,
      {.measurer = measurer,
       .reduce = [&](Search& search, Depth depth) { return reducers->reduce(search, depth); },
       .keep = [&](const std::string& text) { publish(settings.output, text); },
       .show = std::ref(log)});
  // An unjudged original is the best so far, but not worth an earlier attempt's result.
  if (result.text.empty() && !fs::exists(settings.output))
    publish(settings.output, original);
  return {std::move(result), std::move(original)};
}

} // namespace irfarm::shrink
