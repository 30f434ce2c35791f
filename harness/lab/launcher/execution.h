#pragma once

#include "harness/lab/launcher/protocol.h"

#include <optional>
#include <string>

namespace irfarm::launcher {

struct Reply {
  Outcome outcome;
  std::string accesses;
};

/// Runs one request, and leaves no process behind. `signals` is a signalfd for SIGCHLD, SIGCONT and
/// those that end the launcher. Returns nothing if one of those came, or the harness went away.
std::optional<Reply> execute(const LaunchHeader& request, std::string& text, int signals);

struct Signals {
  bool stop = false;
  bool continued = false; ///< The launcher or a child of it was stopped, and runs again.
};

/// Reads all that is pending.
Signals receiveSignals(int signals);

} // namespace irfarm::launcher
