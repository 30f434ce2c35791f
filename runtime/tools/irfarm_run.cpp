#include "runtime/module/module.h"
#include "runtime/tools/run.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

using namespace irfarm::runtime;

namespace {

constexpr int programFailed = 1;
constexpr int badInput = 2;

std::string checkLegacy(const std::string& name) {
  if (std::ranges::find(legacyNames, name) != legacyNames.end())
    return "";
  return "unknown algorithm '" + name + "'; this runtime has " +
         CLI::detail::join(legacyNames, ", ");
}

/// CLI11 would read 010 as octal.
std::string decimal(std::string text) {
  while (text.starts_with('0') && std::isdigit(static_cast<unsigned char>(text[1])) != 0)
    text.erase(0, 1);
  return text;
}

std::string stripAt(const std::string& path) { return path.substr(path.starts_with('@') ? 1 : 0); }

WatchRequest parseWatch(const std::string& text) {
  std::size_t equals = std::min(text.find('='), text.size());
  return {stripAt(text.substr(0, equals)), stripAt(text.substr(std::min(equals + 1, text.size())))};
}

int parseAndRun(int argc, char** argv) {
  RunOptions options;
  std::vector<std::string> legacy;
  std::vector<std::string> watches;
  CLI::App app("Runs a function of a module that irfarm-compile wrote.", "irfarm-run");
  app.footer("Example:\n  irfarm-run mlp.irm --function main --input @x.npy --output @y.npy");
  app.set_version_flag("--version", "irfarm-run " IRFARM_VERSION);
  app.add_option("module", options.module, "The .irm file")->required();
  app.add_option("--function", options.function, "A public function")->capture_default_str();
  bool listsSignatures = false;
  app.add_flag("--signatures", listsSignatures, "List the public functions, and run nothing");
  app.add_option("--input", options.inputs, "One .npy file for each argument; a scalar has rank 0")
      ->type_name("@FILE")
      ->allow_extra_args(false)
      ->transform(stripAt);
  app.add_option("--output", options.outputs,
                 "One .npy file for each result, or none to print them")
      ->type_name("@FILE")
      ->allow_extra_args(false)
      ->transform(stripAt);
  app.add_option("--watch", watches, "Print the last value at a path of the source, or save it")
      ->type_name("PATH[=@FILE]")
      ->allow_extra_args(false);
  app.add_option("--metrics", options.metrics, "Write phase times and counters as JSON")
      ->type_name("FILE");
  app.add_option("--replicas", options.replicas,
                 "Run on this many devices; {replica} in a path stands for each one's number")
      ->type_name("N")
      ->transform(decimal)
      ->check(CLI::Range(1U, maxReplicas));
  app.add_option("--profile", options.profile, "Write times for irfarm-compile --profile")
      ->type_name("FILE");
  app.add_option("--kernels", options.kernels, "Write each kernel's time, registers and spills")
      ->type_name("FILE");
  app.add_option("--trace", options.trace, "Write a Chrome trace of kernels and transfers")
      ->type_name("FILE");
  app.add_option("--legacy", legacy, "Switch on a reconstruction of an upstream bug")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->check(checkLegacy);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : badInput;
  }
  if (listsSignatures) {
    std::cout << listSignatures(options.module);
    return 0;
  }
  options.legacy.insert(legacy.begin(), legacy.end());
  std::ranges::transform(watches, std::back_inserter(options.watches), parseWatch);
  run(options);
  return 0;
}

} // namespace

int main(int argc, char** argv) {
  try {
    return parseAndRun(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "irfarm-run: error: " << error.what() << '\n';
    return dynamic_cast<const irfarm::module::InputError*>(&error) ? badInput : programFailed;
  }
}
