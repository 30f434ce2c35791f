#pragma once

// `irfarm ab` turns typed commands into a suite, and has a lab measure it. Each command is a
// subject, and each choice of parameters a workload. A lone command has its choices as subjects.

#include "harness/inquire/ab/parameters.h"
#include "harness/lab/lab.h"

namespace irfarm::ab {

struct Settings {
  std::vector<std::string> commands;
  Parameters parameters;
  suite::Measure measure;
  std::optional<std::uint32_t> minSamples;
  std::uint32_t warmup = 1;
  std::optional<std::uint32_t> cores;
  std::vector<std::string> prepare;   ///< None, one for all commands, or one for each.
  std::string store;                  ///< Empty to keep nothing.
  std::vector<std::string> arguments; ///< The whole command line, which stands for a suite's text.
};

/// Throws InputError.
suite::Suite suiteOf(const Settings& options);

/// Compares each subject of the lab's suite with the first.
std::vector<lab::Trial> compareCommands(lab::Lab& lab, const Settings& options);

} // namespace irfarm::ab
