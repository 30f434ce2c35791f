#include "harness/inquire/shrink/reducer_process.h"

#include "harness/base/support/error.h"
#include "harness/base/support/process.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/suite.h"
#include "harness/lab/farm/stop_signal.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

namespace irfarm::shrink {
namespace {

/// The LLVM tools name the candidate, and take opposite statuses for "interesting". C-Vise puts it
/// in the working folder. Each call has its own pipe, since C-Vise kills tests that it has started.
constexpr std::string_view testScript = R"(#!/bin/sh
file={file}
for file; do :; done
own={folder}/$$
rm -f "$own.reply"
cp -- "$file" "$own.candidate" && mkfifo "$own.reply" || exit {no}
exec 3<>"$own.reply"
echo $$ >{folder}/requests
read -r reply <&3
[ "$reply" = slow ] && exit {yes}
exit {no}
)";

constexpr std::size_t errorBytes = 600;

} // namespace

ReducerProcess::ReducerProcess(const fs::path& fileName, const std::string& text)
    : scratchHandle(openFile(folder(), O_RDONLY | O_DIRECTORY)), giveUp(::eventfd(0, EFD_CLOEXEC)),
      launcher(launcher::installedLauncher(), folder()) {
  if (!giveUp || ::mkfifo((folder() / "requests").c_str(), 0600) != 0)
    throwErrno("cannot make a pipe for the reducer");
  requests = openFile(folder() / "requests", O_RDWR);
  writeFile(folder() / fileName, text);
  const int yes = fileName.extension() == ".mlir" ? 1 : 0;
  writeFile(folder() / testProgram,
            fmt::format(testScript, fmt::arg("file", shellQuote(fileName.string())),
                        fmt::arg("folder", shellQuote(fs::absolute(folder()).string())),
                        fmt::arg("yes", yes), fmt::arg("no", 1 - yes)));
  fs::permissions(folder() / testProgram, fs::perms::owner_all);
}

ReducerProcess::~ReducerProcess() {
  ::eventfd_write(giveUp.get(), 1);
  if (outcome.valid())
    outcome.wait();
}

void ReducerProcess::start(const fs::path& program, std::vector<std::string> arguments,
                           double seconds) {
  arguments.insert(arguments.begin(), program);
  limits = {seconds, suite::Measure().memoryLimitBytes};
  // Its temporary files go with our folder. C-Vise puts a socket there, whose path must be short.
  const std::string temporary = fmt::format("/proc/{}/fd/{}", ::getpid(), scratchHandle.get());
  launcher::Launch launch{.program = program,
                          .arguments = std::move(arguments),
                          .environment =
                              listEnvironment(inheritedEnvironment(), {{"TMPDIR", temporary}}),
                          .folder = fs::absolute(folder()),
                          .limits = limits};
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    throwErrno("cannot find the cores for the reducer");
  for (std::uint32_t core = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &allowed))
      launch.cores.push_back(core);
  launcher.start(launch);
  std::packaged_task<launcher::Outcome()> wait([this] { return launcher.wait(giveUp.get()); });
  outcome = std::async(std::launch::async, [this, wait = std::move(wait)]() mutable {
    wait();
    writeAll(requests.get(), "\n", "the reducer's pipe");
    return wait.get_future().get();
  });
}

std::optional<std::string> ReducerProcess::next() {
  const int stop = farm::watchForStop();
  for (std::string caller;;) {
    std::array<pollfd, 2> sources{{{requests.get(), POLLIN, 0}, {stop, POLLIN, 0}}};
    if (::poll(sources.data(), sources.size(), -1) < 0 && errno == EINTR)
      continue;
    throwIfCancelled(stop);
    char letter = 0;
    if (::read(requests.get(), &letter, 1) != 1)
      throwErrno("cannot hear from the reducer");
    if (letter != '\n') {
      caller += letter;
      continue;
    }
    if (caller.empty())
      return std::nullopt;
    const std::string own = folder() / std::exchange(caller, "");
    // This fails if the script is no longer there to read.
    reply = Descriptor(::open((own + ".reply").c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
    std::optional<std::string> candidate = tryReadFile(own + ".candidate");
    for (const char* suffix : {".reply", ".candidate"})
      ::unlink((own + suffix).c_str());
    if (reply && candidate)
      return candidate;
  }
}

void ReducerProcess::answer(bool isSlow) {
  // A script that was killed meanwhile needs no answer.
  std::ignore = ::write(reply.get(), isSlow ? "slow\n" : "fast\n", 5);
}

std::string ReducerProcess::failure() {
  const launcher::Outcome ended = outcome.get();
  if (ended.succeeded())
    return "";
  const std::string log = secrets::maskedLog(launcher.errorText(2 * errorBytes));
  return launcher::describe(ended, limits) + ":\n" + std::string(trim(endOf(log, errorBytes)));
}

} // namespace irfarm::shrink
