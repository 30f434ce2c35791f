#include "compiler/pipeline/pipeline.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

using namespace irfarm::compiler;

namespace {

std::string checkTarget(const std::string& name) {
  if (std::ranges::find(targetNames, name) != targetNames.end())
    return "";
  return "unknown target '" + name + "'; use one of " + CLI::detail::join(targetNames, ", ");
}

std::string checkLegacy(const std::string& name) {
  if (std::ranges::find(legacyNames, name) != legacyNames.end())
    return "";
  return "unknown algorithm '" + name + "'; this compiler has " +
         CLI::detail::join(legacyNames, ", ");
}

/// CLI11 would read 010 as octal.
std::string decimal(std::string text) {
  while (text.starts_with('0') && std::isdigit(static_cast<unsigned char>(text[1])) != 0)
    text.erase(0, 1);
  return text;
}

void addSwitch(CLI::App& app, const std::string& name, bool& value, const std::string& help) {
  app.add_option_function<std::string>(
         name, [&value](const std::string& word) { value = word == "on"; }, help)
      ->check(CLI::IsMember({"on", "off"}))
      ->default_str("on");
}

/// A repeatable flag whose text `add` parses.
void addEach(CLI::App& app, const std::string& name, const std::string& form,
             const std::function<std::string(const std::string&)>& add, const std::string& help) {
  app.add_option(name, help)
      ->type_name(form)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->check(add);
}

void addScheduleOptions(CLI::App& app, ScheduleOptions& options) {
  addEach(
      app, "--overlap-limit", "RESOURCE=N",
      [&options](const std::string& text) { return options.addOverlapLimit(text); },
      "Transfers of one kind that may be in flight; default 1");
  addEach(
      app, "--shared-bandwidth", "RESOURCE",
      [&options](const std::string& text) { return options.addSharedBandwidth(text); },
      "Transfers of this kind in flight slow each other");
  app.add_option("--profile", options.profile, "Measured times to schedule by, as JSON")
      ->check(CLI::ExistingFile);
  app.add_option("--memory-limit", options.memoryLimit, "A soft limit on the estimated peak")
      ->type_name("BYTES")
      ->transform(decimal)
      ->check(CLI::Range(std::uint64_t{1}, maxMemoryLimit));
  app.add_option("--reruns", options.reruns, "Schedules to try again, each at 0.9 of the limit")
      ->transform(decimal)
      ->check(CLI::Range(0U, maxReruns))
      ->needs("--memory-limit")
      ->capture_default_str();
  app.add_flag("--check-schedule", options.check, "Validate the schedule with a separate checker");
}

void addCudaOptions(CLI::App& app, CudaOptions& options) {
  app.add_option("--gpu-arch", options.architecture, "The oldest GPU that the PTX must run on")
      ->capture_default_str();
  app.add_option("--libdevice", options.libdevice, "CUDA's libdevice.10.bc; by default, search")
      ->check(CLI::ExistingFile);
  app.add_option("--ptxas", options.ptxas,
                 "The ptxas that counts registers for --metrics, or off; by default, search")
      ->type_name("FILE|off")
      ->check(CLI::Validator(
          [](const std::string& path) { return path == "off" ? "" : CLI::ExistingFile(path); },
          ""));
}

int run(int argc, char** argv) {
  Options options;
  std::vector<std::string> legacy;

  CLI::App app("Compiles MLIR on tensors into a module for irfarm-run.", "irfarm-compile");
  app.footer("Example:\n  irfarm-compile mlp.mlir -o mlp.irm --target host --metrics phases.json");
  app.set_version_flag("--version", "irfarm-compile " IRFARM_VERSION);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option("input", options.input, "MLIR text or bytecode, or - for standard input")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  app.add_option("-o,--output", options.output, "The module to write")->type_name("FILE");
  app.add_option("--target", options.target, "Where kernels run: host, cuda or simt")
      ->check(checkTarget)
      ->capture_default_str();
  app.add_option("--metrics", options.metrics, "Write phase times and counters as JSON")
      ->type_name("FILE");
  app.add_option("--threads", options.threads, "Threads to compile with")
      ->transform(decimal)
      ->check(CLI::Range(1U, 1024U))
      ->capture_default_str();
  app.add_option("--stop-after", options.stopAfter,
                 "The last phase to run; only link writes a module")
      ->check(CLI::IsMember(std::vector<std::string>(phaseNames.begin(), phaseNames.end())));
  app.add_option("--legacy", legacy, "Switch on a reconstruction of an upstream bug")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->check(checkLegacy);
  addSwitch(app, "--fusion", options.fusion, "Merge elementwise ops into their consumers");
  addSwitch(app, "--deabstraction", options.deabstraction, "Inline calls and promote slots");
  addSwitch(app, "--scheduling", options.scheduling, "Move compute between starts and dones");
  addScheduleOptions(app, options.schedule);
  addCudaOptions(app, options.cuda);
  app.add_option("-O", options.optLevel, "How hard to optimise kernels")
      ->transform(decimal)
      ->check(CLI::Range(0U, 3U))
      ->capture_default_str();
  try {
    app.parse(argc, argv);
    if (options.output.empty() && options.stopAfter == phaseNames.back())
      throw CLI::RequiredError("-o");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : static_cast<int>(Outcome::BadUsage);
  }
  options.legacy.insert(legacy.begin(), legacy.end());
  return static_cast<int>(compile(options));
}

} // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "irfarm-compile: error: " << error.what() << '\n';
    return static_cast<int>(Outcome::CompileError);
  }
}
