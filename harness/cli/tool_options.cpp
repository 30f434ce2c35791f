#include "harness/cli/command_line.h"
#include "harness/commands/commands.h"

namespace irfarm::cli {

using namespace commands;

namespace {

void addGenerate(CommandLine& line) {
  auto [command, options] = line.add<GenerateOptions>(
      "generate", "Write one shard of synthetic IR",
      "irfarm generate branches --size 4000 --shard 0/2 -o shard.mlir", commands::generate);
  command.add_option("FAMILY", options.family, "One of those that --list shows");
  command.add_option("--size", options.size, "Of the whole case, in the family's unit")
      ->transform(wholeNumber());
  command.add_option("--seed", options.seed, "The same seed gives the same bytes")
      ->transform(wholeNumber())
      ->capture_default_str();
  command.add_option("--shard", options.shard, "Shard I of K, counting from 0")->type_name("I/K");
  command.add_option("--param", options.params, "One of the family's parameters")
      ->type_name("K=V")
      ->allow_extra_args(false);
  command.add_option("-o,--output", options.output, "Write here, not to standard output")
      ->type_name("FILE");
  command
      .add_option("--reference", options.reference,
                  "Also write a runnable family's inputs and expected results here")
      ->type_name("DIR");
  command.add_flag("--list", options.list, "List the families and their parameters");
}

void addInit(CommandLine& line) {
  auto [command, file] = line.add<std::string>("init", "Write a commented starter suite",
                                               "irfarm init my-suite.toml", init);
  command.add_option("FILE", file = "irfarm.toml", "The file to write")->capture_default_str();
}

void addDoctor(CommandLine& line) {
  line.add<std::monostate>("doctor",
                           "Show what this machine offers: cores, counters, GPUs, MPI and noise",
                           "irfarm doctor", [](std::monostate) { return doctor(); });
}

} // namespace

void addToolCommands(CommandLine& line) {
  addGenerate(line);
  addInit(line);
  addDoctor(line);
}

} // namespace irfarm::cli
