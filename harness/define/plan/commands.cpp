#include "harness/define/plan/commands.h"

#include "harness/base/support/files.h"

#include <algorithm>

namespace irfarm::plan {
namespace {

void append(suite::Command& command, const suite::Command& more) {
  command.insert(command.end(), more.begin(), more.end());
}

suite::Value text(std::string value) { return {{std::move(value)}}; }

/// Those that do not depend on the subject.
suite::Variables shardVariables(const Experiment& experiment, std::uint32_t caseIndex,
                                std::uint32_t shard) {
  const model::Case& item = experiment.run.cases[caseIndex];
  const suite::Procedure& workload = experiment.procedureOf(caseIndex);
  suite::Variables variables{{"size", text(std::to_string(item.size))},
                             {"seed", text(std::to_string(workload.seed))},
                             {"shard", text(std::to_string(shard))},
                             {"shards", text(std::to_string(item.shards))},
                             {"suite_dir", text(experiment.folder)}};
  for (const auto& [name, value] : workload.params)
    variables.try_emplace(name, text(value));
  return variables;
}

suite::Command argumentsOf(const std::optional<suite::InputFile>& file, const SampleSetup& setup) {
  suite::Command args = file ? file->args : suite::Command();
  // First, since a compiler looks for a precompiled version only of the first.
  if (file && !file->precompiledHeader.empty())
    args.insert(args.begin(),
                {"-include", setup.header.empty() ? file->precompiledHeader : setup.header});
  return args;
}

} // namespace

const StepCommands& commandsOf(const Experiment& experiment, const SampleSetup& setup) {
  return experiment.commandsOf(setup.caseIndex, setup.step, setup.subject);
}

Invocation invoke(const Experiment& experiment, const SampleSetup& setup,
                  const suite::Command& command, suite::Variables overrides) {
  const SubjectSettings& subject = experiment.subjects[setup.subject];
  const std::optional<suite::InputFile>& file = experiment.files[setup.caseIndex];
  suite::Variables variables = shardVariables(experiment, setup.caseIndex, setup.shard);
  variables["input"] = text(setup.input);
  variables["output"] = text(setup.output());
  variables["metrics"] = text(setup.metrics());
  variables["workdir"] = text(setup.workdir);
  variables["prefix"] = text(subject.prefix);
  variables["args"] = {argumentsOf(file, setup), true};
  variables[".cores"] = text(std::to_string(setup.cores));
  variables[".artifact"] = text(setup.artifact);
  variables[".function"] = text(setup.reference.function);
  overrides.merge(variables);
  return {suite::expand(command, subject.vars, overrides),
          file && !file->folder.empty() ? file->folder : experiment.folder, subject.env};
}

Invocation measuredCommand(const Experiment& experiment, const SampleSetup& setup) {
  const StepCommands& commands = commandsOf(experiment, setup);
  Invocation invocation = invoke(experiment, setup, commands.measured);
  const auto add = [&](const suite::Command& words, const fs::path& file) {
    append(invocation.argv, suite::expand(words, {{".file", text(file)}}));
  };
  for (const fs::path& argument : setup.reference.inputs)
    add(commands.forEachArgument, argument);
  for (std::size_t index = 0; index < setup.reference.expected.size(); ++index)
    add(commands.forEachResult,
        setup.result(index, experiment.procedureOf(setup.caseIndex).replicas));
  return invocation;
}

Invocation precompileCommand(const Experiment& experiment, const SampleSetup& setup) {
  const suite::InputFile& file = *experiment.files[setup.caseIndex];
  const std::string extension = file.path.extension();
  const char* language = extension == ".c"    ? "c-header"
                         : extension == ".m"  ? "objective-c-header"
                         : extension == ".mm" ? "objective-c++-header"
                                              : "c++-header";
  const suite::Command& own = commandsOf(experiment, setup).measured;
  const std::string made = setup.header.string() + ".gch";
  Invocation invocation =
      invoke(experiment, setup, own,
             {{"input", text(setup.header)}, {"output", text(made)}, {"args", {file.args, true}}});
  suite::Command& words = invocation.argv;
  std::erase_if(words, [](const std::string& word) {
    return word == "-fsyntax-only" || word == "-S" || word == "-E" || word == "-emit-llvm";
  });
  // A later -o holds over one that the command has for another file.
  if (const auto input = std::ranges::find(words, setup.header.string()); input != words.end()) {
    words.insert(input, {"-x", language});
    if (!suite::mentions(own, "output"))
      append(words, {"-o", made});
  }
  return invocation;
}

Invocation generateCommand(const Experiment& experiment, std::uint32_t caseIndex,
                           std::uint32_t shard) {
  return {suite::expand(experiment.procedureOf(caseIndex).generate,
                        shardVariables(experiment, caseIndex, shard)),
          experiment.folder};
}

generate::ShardSpec shardSpecOf(const Experiment& experiment, std::uint32_t caseIndex,
                                std::uint32_t shard) {
  const model::Case& item = experiment.run.cases[caseIndex];
  const suite::Procedure& workload = experiment.procedureOf(caseIndex);
  return {workload.generator, item.size, workload.seed, shard, item.shards, workload.params};
}

std::optional<fs::path> findProgram(const Invocation& invocation) {
  if (invocation.argv.empty())
    return std::nullopt;
  const auto path = invocation.env.find("PATH");
  return irfarm::findProgram(invocation.argv.front(),
                             path == invocation.env.end() ? searchPath() : path->second,
                             invocation.folder);
}

} // namespace irfarm::plan
