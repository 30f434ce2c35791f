#pragma once

#include "harness/base/support/files.h"
#include "harness/lab/launcher/filters.h"
#include "harness/lab/launcher/protocol.h"

#include <set>

struct seccomp_notif; // NOLINT(readability-identifier-naming): the kernel's.

namespace irfarm::launcher {

/// Notes the files that a subject's processes start, read and write, and lets each call go on.
class FileWatch {
public:
  /// Takes what `reportFileCalls` gave, which may be empty. A build's `workFolder` is passed over.
  FileWatch(Descriptor listener, fs::path workFolder)
      : listener(std::move(listener)), workFolder(std::move(workFolder)) {}

  /// Readable while a process waits for `answer`.
  int descriptor() const { return listener.get(); }
  void answer();

  /// False where the kernel reports no calls, or hides their arguments, or a build's were too many.
  bool sawAll() const { return !seen.empty() && (workFolder.empty() || !isFull); }
  /// As it follows an Outcome.
  std::string text() const;

private:
  void note(const seccomp_notif& call, const FileCall& kind);
  void noteOpen(const std::string& path, std::uint64_t flags);
  void add(Use use, const std::string& path);

  Descriptor listener;
  fs::path workFolder;
  bool isFull = false;
  std::set<std::string> seen;
  std::set<pid_t> starting; ///< Those whose last call was to execute something.
};

} // namespace irfarm::launcher
