#include "harness/base/support/quantities.h"
#include "harness/cli/command_line.h"
#include "harness/commands/shrink.h"

namespace irfarm::cli {
namespace {

void addDuration(CLI::App& command, const std::string& name, double& seconds,
                 const std::string& help) {
  const auto read = [name, &seconds](const std::string& text) {
    try {
      seconds = parseDuration(text);
    } catch (const InputError& error) {
      throw InputError(name + ": " + error.what());
    }
  };
  command.add_option_function<std::string>(name, read, help)->type_name("TIME");
}

} // namespace

void addShrink(CommandLine& line) {
  auto [command, options] = line.add<commands::ShrinkOptions>(
      "shrink", "Cut an input down while one command stays slower on it than another",
      "irfarm shrink big.mlir 'old-opt {input}' 'new-opt {input}' -o small.mlir",
      commands::shrinkInput);
  command.add_option("INPUT", options.input, "MLIR, LLVM IR, or preprocessed C or C++")
      ->type_name("FILE")
      ->required();
  command.add_option("A", options.commands[0], "The quicker command, with {input}")->required();
  command.add_option("B", options.commands[1], "The slower one")->required();
  command.add_option("-o,--output", options.output, "Always holds the best result so far")
      ->type_name("FILE")
      ->required();
  addDuration(command, "--budget", options.budgetSeconds,
              "For the search, between the first and the last verdict; 5m by default");
  addDuration(command, "--timeout", options.timeoutSeconds, "Of one execution; 120s by default");
}

} // namespace irfarm::cli
