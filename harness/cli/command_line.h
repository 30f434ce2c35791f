#pragma once

// This folder only describes the command line, for CLI11 to parse and for shells to complete. Each
// command fills a struct of options, and calls its function in commands/.

#include "harness/commands/commands.h"

#include <CLI/CLI.hpp>
#include <span>

namespace irfarm::cli {

class CommandLine {
public:
  /// Parses the arguments after the program's name, and runs the command that they name.
  int execute(std::vector<std::string> given);

  /// Adds a command, and returns it with the options that `action` will be given.
  template <class Options, class Action>
  std::pair<CLI::App&, Options&> add(const std::string& name, const std::string& summary,
                                     const std::string& example, Action action) {
    const auto options = std::make_shared<Options>();
    CLI::App* command = app.add_subcommand(name, summary)->footer("Example:\n  " + example);
    command->callback([=, this] {
      if constexpr (requires { options->arguments; })
        options->arguments = arguments;
      chosen = [=] { return action(*options); };
    });
    return {*command, *options};
  }

  CLI::App app{"irfarm finds what made a compiler slower, or made it scale worse.", "irfarm"};

private:
  std::vector<std::string> arguments;
  std::function<int()> chosen;
};

/// CLI11 alone would wrap a negative number around, and read 010 as octal.
CLI::Validator wholeNumber();

void addStore(CLI::App& command, std::string& store);
/// `verb` starts its help: "Measure".
void addOnly(CLI::App& command, std::vector<std::string>& only, const std::string& verb);
void addFormat(CLI::App& command, std::string& format, const std::vector<std::string>& formats,
               std::string& output);
void addReport(CLI::App& command, commands::ReportOptions& options);

/// For a shell: prints what the last of `words` may become, one to a line.
int complete(CLI::App& app, std::span<const std::string> words);

/// Those that measure.
void addJobCommands(CommandLine& line);
void addShrink(CommandLine& line);
/// Those that read or add to a store.
void addStoreCommands(CommandLine& line);
/// The rest.
void addToolCommands(CommandLine& line);

} // namespace irfarm::cli
