#pragma once

#include "harness/launcher/filters.h"
#include "harness/launcher/protocol.h"
#include "harness/support/files.h"

#include <set>

struct seccomp_notif;

namespace irfarm::launcher {

/// Notes the files that a subject's processes start, read and write, and lets each call go on.
class FileWatch {
public:
  /// Takes what `reportFileCalls` gave, which may be empty.
  explicit FileWatch(Descriptor listener) : listener(std::move(listener)) {}

  /// Readable while a process waits for `answer`.
  int descriptor() const { return listener.get(); }
  void answer();

  /// False where the kernel reports no calls, or hides their arguments.
  bool sawAny() const { return !seen.empty(); }
  /// As it follows an Outcome.
  std::string text() const;

private:
  void note(const seccomp_notif& call, const FileCall& kind);
  void noteOpen(const std::string& path, std::uint64_t flags);
  void add(Use use, const std::string& path);

  Descriptor listener;
  std::set<std::string> seen;
  std::set<pid_t> starting; ///< Those whose last call was to execute something.
};

} // namespace irfarm::launcher
