#pragma once

#include "harness/base/support/files.h"
#include "harness/lab/launcher/protocol.h"

namespace irfarm::launcher {

struct Spawned {
  pid_t pid = 0;
  Descriptor watch{-1}; ///< For a FileWatch, if one was asked for and the kernel offers it.
};

/// Starts a request's program in a process group of its own. `text` is what followed the request.
Spawned spawn(const LaunchHeader& request, std::string& text);

/// The errno with which the last process ended before it became its program, or 0.
int lastStartError();

/// The working folder that such text names.
const char* folderIn(const std::string& text);
/// Where that text sends standard output.
const char* outputFileIn(const std::string& text);

} // namespace irfarm::launcher
