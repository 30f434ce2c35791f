#pragma once

#include "harness/launcher/protocol.h"

#include <optional>
#include <string>

namespace irfarm::launcher {

/// Runs one request, and leaves no process behind. `signals` is a signalfd for SIGCHLD and for the
/// signals that end the launcher. Returns nothing if one of those came, or the harness went away.
std::optional<Outcome> execute(const Request& request, std::string& text, int signals);

/// Reads all that is pending on `signals`, and says whether any of it ends the launcher.
bool receivedStop(int signals);

} // namespace irfarm::launcher
