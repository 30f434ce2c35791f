#include "harness/cli/output.h"

#include "harness/support/files.h"
#include "harness/support/text.h"

#include <cstdio>
#include <mutex>
#include <unistd.h>

namespace irfarm::cli {

void emit(const std::string& text, const std::string& file) {
  if (!file.empty() && file != "-") {
    writeFile(file, text);
    return;
  }
  // A pulse to the supervisor must not land inside a report.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  writeAll(STDOUT_FILENO, text, "standard output");
}

void warn(const std::string& text) {
  std::string message = "irfarm: ";
  for (const std::string_view line : split(text, '\n'))
    message += printable(line) + '\n';
  std::fputs(message.c_str(), stderr);
}

} // namespace irfarm::cli
