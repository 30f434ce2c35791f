#include "harness/commands/output.h"

#include "harness/base/support/error.h"
#include "harness/base/support/files.h"
#include "harness/base/support/output_file.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/commands/rank_reports.h"
#include "harness/lab/farm/world.h"
#include "harness/report/terminal.h"

#include <cstdio>
#include <mutex>
#include <unistd.h>

namespace irfarm::commands {
report::Style styleFor(const std::string& file, bool showAll, std::string_view format) {
  if (format == "markdown")
    return {.showAll = showAll, .isMarkdown = true};
  const auto valueOf = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value ? value : "");
  };
  // mpirun gives a rank a terminal, wherever its own output goes.
  const bool isWanted =
      farm::World::isLaunched()
          ? !valueOf(colourVariable).empty()
          : ::isatty(STDOUT_FILENO) && valueOf("NO_COLOR").empty() && valueOf("TERM") != "dumb";
  return {showAll, isWanted && (file.empty() || file == "-")};
}

void emit(const std::string& text, const std::string& file) {
  if (!file.empty() && file != "-") {
    OutputFile output(file);
    output.write(text);
    output.finish();
    return;
  }
  // A pulse to the supervisor must not land inside a report.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  writeAll(STDOUT_FILENO, text, "standard output");
}

void requireNotInput(const std::string& output, const fs::path& input) {
  if (std::error_code ignored;
      fs::is_regular_file(output, ignored) && fs::equivalent(output, input, ignored))
    throw InputError("-o: " + output + " is an input of this command, and is left as it is");
}

void requireNotStored(const std::string& output, const fs::path& store) {
  std::error_code error;
  const fs::path file = fs::canonical(output, error);
  if (error)
    return;
  const fs::path folder = fs::weakly_canonical(store);
  if (file.extension() == ".h5" || file.extension() == ".toml" || file.extension() == ".journal" ||
      isWithin(file, folder / "acknowledged") || isWithin(file, folder / "hunts") ||
      (isWithin(file, folder / "nights") && file.filename() == "state.json"))
    requireNotInput(output, file);
}

void warn(const std::string& text) {
  std::string message = "irfarm: ";
  const std::string safe = secrets::masked(text);
  for (const std::string_view line : split(safe, '\n'))
    message += printable(line) + '\n';
  std::fputs(message.c_str(), stderr);
}

} // namespace irfarm::commands
