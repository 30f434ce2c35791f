#include "harness/cli/output.h"

#include "harness/farm/world.h"
#include "harness/report/terminal.h"
#include "harness/support/files.h"
#include "harness/support/text.h"

#include <cstdio>
#include <mutex>
#include <unistd.h>

namespace irfarm::cli {
namespace {

bool wantsColour() {
  const auto valueOf = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value ? value : "");
  };
  // mpirun gives a rank a terminal, wherever its own output goes.
  return ::isatty(STDOUT_FILENO) && valueOf("NO_COLOR").empty() && valueOf("TERM") != "dumb" &&
         !farm::World::isLaunched();
}

} // namespace

void emit(const std::string& text, const std::string& file) {
  if (!file.empty() && file != "-") {
    writeFile(file, text);
    return;
  }
  // A pulse to the supervisor must not land inside a report.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  writeAll(STDOUT_FILENO, wantsColour() ? report::colourVerdicts(text) : text, "standard output");
}

void warn(const std::string& text) {
  std::string message = "irfarm: ";
  for (const std::string_view line : split(text, '\n'))
    message += printable(line) + '\n';
  std::fputs(message.c_str(), stderr);
}

} // namespace irfarm::cli
