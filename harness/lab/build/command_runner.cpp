#include "harness/lab/build/command_runner.h"

#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <sys/stat.h>
#include <unistd.h>

namespace irfarm::build {

void CommandRunner::run(const Process& process, const std::string& context, Trace* trace) const {
  irfarm::throwIfCancelled(cancelFd);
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
                  .limits = limits,
                  .extras = {.watchesFiles = trace != nullptr}});
  try {
    const launcher::Outcome outcome = launcher.wait(cancelFd);
    if (trace) {
      std::ranges::move(launcher.accesses(), std::back_inserter(trace->accesses));
      trace->isWhole &= outcome.wasWatched;
    }
    if (!outcome.succeeded())
      throw BuildFailure(context + launcher::describe(outcome, limits),
                         outcome.ending == launcher::Ending::Timeout);
  } catch (const Interrupted&) {
    // Another job may take over these folders as soon as our claims are gone.
    launcher.abandon();
    throw;
  }
}

void CommandRunner::note(const std::string& text) const {
  const Descriptor file = openFile(log, O_WRONLY | O_CREAT | O_APPEND);
  ::fchmod(file.get(), S_IRUSR | S_IWUSR);
  writeAll(file.get(), "irfarm: " + text + "\n", log);
}

void CommandRunner::maskLog() const {
  constexpr std::size_t pieceBytes = 1 << 20;
  std::ifstream raw(log, std::ios::binary);
  fs::remove(log);
  std::ofstream masked(log, std::ios::binary);
  std::string piece;
  for (std::string line; std::getline(raw, line);)
    if (piece.append(line).append(raw.eof() ? "" : "\n").size() > pieceBytes)
      masked << secrets::maskedLog(std::exchange(piece, ""));
  masked << secrets::maskedLog(piece);
}

std::string CommandRunner::logTail() const {
  constexpr off_t tailBytes = 16 << 10;
  const Descriptor file = openFile(log, O_RDONLY);
  const off_t start = std::max<off_t>(::lseek(file.get(), 0, SEEK_END) - 2 * tailBytes, 0);
  std::string text(2 * tailBytes, '\0');
  text.resize(std::max<ssize_t>(::pread(file.get(), text.data(), text.size(), start), 0));
  return endOf(secrets::maskedLog(text), tailBytes);
}

} // namespace irfarm::build
