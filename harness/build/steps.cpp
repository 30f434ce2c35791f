#include "harness/build/steps.h"

#include "harness/support/text.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

namespace irfarm::build {

void Steps::run(const Process& process, const std::string& context) const {
  launcher::throwIfCancelled(cancelFd);
  const std::string& name = process.arguments.at(0);
  Environment additions = process.environment;
  additions["PWD"] = process.folder;
  const auto path = additions.find("PATH");
  const std::optional<fs::path> program =
      findProgram(name, path == additions.end() ? searchPath() : path->second, process.folder);
  if (!program)
    throw BuildFailure(fmt::format("{}could not start: '{}' is missing or not executable", context,
                                   printable(name)));
  const launcher::Limits limits{.seconds = timeoutSeconds, .isBuild = true};
  launcher.start({.program = *program,
                  .arguments = process.arguments,
                  .environment = listEnvironment(process.inherited, std::move(additions)),
                  .folder = process.folder,
                  .outputFile = log,
                  .cores = cores,
                  .limits = limits});
  try {
    if (const launcher::Outcome outcome = launcher.wait(cancelFd); !outcome.succeeded())
      throw BuildFailure(context + launcher::describe(outcome, limits),
                         outcome.ending == launcher::Ending::Timeout);
  } catch (const launcher::Interrupted&) {
    // Another job may take over these folders as soon as our claims are gone.
    launcher.abandon();
    throw;
  }
}

void Steps::note(const std::string& text) const {
  writeAll(openFile(log, O_WRONLY | O_CREAT | O_APPEND).get(), "irfarm: " + text + "\n", log);
}

std::string Steps::logTail() const {
  constexpr off_t tailBytes = 16 << 10;
  const Descriptor file = openFile(log, O_RDONLY);
  const off_t start = std::max<off_t>(::lseek(file.get(), 0, SEEK_END) - tailBytes, 0);
  std::string text(tailBytes, '\0');
  text.resize(std::max<ssize_t>(::pread(file.get(), text.data(), text.size(), start), 0));
  if (const std::size_t lineEnd = text.find('\n'); start > 0 && lineEnd < text.size() / 2)
    text.erase(0, lineEnd + 1);
  return validUtf8(text);
}

} // namespace irfarm::build
