#include "harness/lab/measure/reproduce.h"

#include "harness/base/support/files.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"

#include <fmt/format.h>

namespace irfarm::measure {
namespace {

/// A chain of shell commands, in which the scratch folders become "$d".
class Script {
public:
  /// `withEnv` starts a command with its subject's `env`, whose values must not be written here.
  Script(std::array<std::string, 2> folders, suite::Command withEnv)
      : folders(std::move(folders)), withEnv(std::move(withEnv)) {}

  void add(const plan::Invocation& invocation, const fs::path& outputFile = {}) {
    if (invocation.folder != workingFolder)
      text += " && cd " + quote(workingFolder = invocation.folder);
    text += invocation.env.empty() ? " &&" : " && " + shellJoin(withEnv);
    for (const std::string& word : invocation.argv)
      text += " " + quote(word);
    if (!outputFile.empty())
      text += " > " + quote(outputFile);
  }

  std::string text = "d=$(mktemp -d)";

private:
  std::string quote(const std::string& word) const {
    const auto piece = [&](const std::string& part) { return part.empty() ? part : quote(part); };
    for (const std::string& folder : folders)
      if (const std::size_t at = word.find(folder); at != std::string::npos)
        return piece(word.substr(0, at)) + "\"$d\"" + piece(word.substr(at + folder.size()));
    return shellQuote(word);
  }

  std::array<std::string, 2> folders;
  suite::Command withEnv;
  fs::path workingFolder;
};

suite::Command generateLine(const generate::ShardSpec& request, const fs::path& output) {
  suite::Command command{ownExecutable(),
                         "generate",
                         request.family,
                         "--size",
                         std::to_string(request.size),
                         "--seed",
                         std::to_string(request.seed),
                         "-o",
                         output};
  if (request.shards > 1)
    command.insert(command.end(), {"--shard", fmt::format("{}/{}", request.shard, request.shards)});
  for (const auto& [key, value] : request.params)
    command.insert(command.end(), {"--param", fmt::format("{}={}", key, value)});
  return command;
}

} // namespace

std::string reproduceCommand(const plan::Experiment& experiment, const plan::SampleSetup& setup,
                             const fs::path& inputFolder) {
  const suite::Procedure& workload = experiment.procedureOf(setup.caseIndex);
  const plan::StepCommands& commands = plan::commandsOf(experiment, setup);
  const model::Subject& subject = experiment.run.subjects[setup.subject];
  // No one command makes up the inputs again, or keeps the baseline's results.
  if (const std::optional<suite::InputFile>& file = experiment.files[setup.caseIndex];
      file && commands.hasReference() && file->call.inputs.empty())
    return validUtf8(shellJoin(
        suite::Command{ownExecutable(), "run", experiment.run.header.suitePath, "--only",
                       experiment.run.keyOf(experiment.run.cases[setup.caseIndex]).name()}));
  Script script({inputFolder, setup.folder},
                {ownExecutable(), "env", experiment.run.header.suitePath,
                 subject.commit.empty() ? subject.name : subject.variant,
                 experiment.subjects[setup.subject].prefix, "--"});
  if (!workload.generator.empty()) {
    suite::Command command =
        generateLine(plan::shardSpecOf(experiment, setup.caseIndex, setup.shard), setup.input);
    if (commands.hasReference())
      command.insert(command.end(), {"--reference", inputFolder});
    script.add({command, experiment.folder});
  } else if (!workload.generate.empty()) {
    script.add(plan::generateCommand(experiment, setup.caseIndex, setup.shard), setup.input);
  }
  if (suite::mentions(commands.measured, "workdir") || suite::mentions(workload.prepare, "workdir"))
    script.add({{"mkdir", setup.workdir}, experiment.folder});
  if (!workload.prepare.empty())
    script.add(plan::invoke(experiment, setup, workload.prepare));
  if (!commands.makesArtifact.empty()) {
    plan::SampleSetup fresh = setup;
    fresh.artifact = setup.output();
    script.add(plan::invoke(experiment, fresh, commands.makesArtifact));
    script.add(plan::measuredCommand(experiment, fresh));
    return validUtf8(secrets::masked(script.text));
  }
  script.add(plan::measuredCommand(experiment, setup));
  if (!workload.check.empty())
    script.add(plan::invoke(experiment, setup, workload.check));
  return validUtf8(secrets::masked(script.text));
}

} // namespace irfarm::measure
