#include "harness/plan/commands.h"

#include "harness/support/files.h"

#include <algorithm>
#include <array>

namespace irfarm::plan {
namespace {

void append(suite::Command& command, const suite::Command& more) {
  command.insert(command.end(), more.begin(), more.end());
}

suite::Value text(std::string value) { return {{std::move(value)}}; }

/// Those that do not depend on the subject.
suite::Variables shardVariables(const Plan& plan, std::uint32_t caseIndex, std::uint32_t shard) {
  const record::Case& item = plan.run.cases[caseIndex];
  const suite::Workload& workload = plan.workloadOf(caseIndex);
  suite::Variables variables{{"size", text(std::to_string(item.size))},
                             {"seed", text(std::to_string(workload.seed))},
                             {"shard", text(std::to_string(shard))},
                             {"shards", text(std::to_string(item.shards))},
                             {"suite_dir", text(plan.suite.folder)}};
  for (const auto& [name, value] : workload.params)
    variables.try_emplace(name, text(value));
  return variables;
}

suite::Command argumentsOf(const std::optional<suite::InputFile>& file, const Job& job) {
  suite::Command args = file ? file->args : suite::Command();
  // First, since a compiler looks for a precompiled version only of the first.
  if (file && !file->precompiledHeader.empty())
    args.insert(args.begin(),
                {"-include", job.header.empty() ? file->precompiledHeader : job.header});
  return args;
}

/// `overrides` take the place of the job's own variables.
Invocation invoke(const Plan& plan, const Job& job, const suite::Command& command,
                  suite::Variables overrides = {}) {
  const suite::Subject& subject = plan.suite.subjects[job.subject];
  const std::optional<suite::InputFile>& file = plan.files[job.caseIndex];
  suite::Variables variables = shardVariables(plan, job.caseIndex, job.shard);
  variables["input"] = text(job.input);
  variables["output"] = text(job.output());
  variables["metrics"] = text(job.metrics());
  variables["workdir"] = text(job.workdir);
  variables["prefix"] = text(subject.prefix);
  variables["args"] = {argumentsOf(file, job), true};
  overrides.merge(variables);
  return {suite::expand(command, subject.vars, overrides),
          file && !file->folder.empty() ? file->folder : plan.suite.folder, subject.env};
}

enum class Assembler { Off, Default };

suite::Command compileFor(const std::string& target, const suite::Workload& workload,
                          const suite::Subject& subject, std::uint32_t cores = 0,
                          Assembler assembler = Assembler::Off) {
  suite::Command command{"{prefix}/bin/irfarm-compile",
                         "{input}",
                         "-o",
                         "{output}",
                         "--target",
                         target,
                         "--metrics",
                         "{metrics}",
                         "{args}"};
  if (!workload.stopAfter.empty())
    append(command, {"--stop-after", workload.stopAfter});
  append(command, workload.compileArgs);
  append(command, subject.compileArgs);
  const auto sets = [&](std::string_view option) {
    return std::ranges::any_of(command,
                               [&](const std::string& word) { return word.starts_with(option); });
  };
  if (!sets("--threads"))
    append(command, {"--threads", std::to_string(cores > 0 ? cores : workload.cores.value_or(1))});
  const bool links = workload.stopAfter.empty() || workload.stopAfter == "link";
  if (target == "cuda" && links && assembler == Assembler::Off && !sets("--ptxas"))
    append(command, {"--ptxas", "off"});
  return command;
}

} // namespace

std::string compileTarget(const suite::Workload& workload) {
  constexpr std::array targets{"cuda", "host", "cuda", "simt"};
  // The early phases are the same for every target, and an older subject may have only the host.
  const bool reachesCodegen =
      workload.stopAfter.empty() || workload.stopAfter == "codegen" || workload.stopAfter == "link";
  return workload.target == suite::Target::Auto && !reachesCodegen
             ? "host"
             : targets[static_cast<std::size_t>(workload.target)];
}

suite::Command compileTemplate(const suite::Workload& workload, const suite::Subject& subject) {
  return compileFor(compileTarget(workload), workload, subject);
}

suite::Command runTemplate(const suite::Workload& workload, const suite::Subject& subject) {
  suite::Command command{"{prefix}/bin/irfarm-run", "--metrics", "{metrics}"};
  append(command, workload.runArgs);
  append(command, subject.runArgs);
  return command;
}

Invocation measuredCommand(const Plan& plan, const Job& job, record::Step step) {
  const suite::Workload& workload = plan.workloadOf(job.caseIndex);
  const suite::Subject& subject = plan.suite.subjects[job.subject];
  if (step == record::Step::Command)
    return invoke(plan, job, workload.command);
  if (step == record::Step::Compile)
    return invoke(plan, job, compileFor(compileTarget(workload), workload, subject, job.cores));
  Invocation run = invoke(plan, job, runTemplate(workload, subject));
  run.argv.insert(run.argv.begin() + 1, {job.module, "--function", job.reference.function});
  for (const fs::path& input : job.reference.inputs)
    append(run.argv, {"--input", "@" + input.string()});
  for (std::size_t index = 0; index < job.reference.expected.size(); ++index)
    append(run.argv, {"--output", "@" + job.result(index).string()});
  return run;
}

Invocation moduleCommand(const Plan& plan, const Job& job) {
  return invoke(
      plan, job,
      compileFor(job.runTarget, plan.workloadOf(job.caseIndex), plan.suite.subjects[job.subject]));
}

std::optional<Invocation> assemblerCommand(const Plan& plan, const Job& job) {
  const suite::Workload& workload = plan.workloadOf(job.caseIndex);
  const suite::Subject& subject = plan.suite.subjects[job.subject];
  const suite::Command command =
      compileFor(compileTarget(workload), workload, subject, 0, Assembler::Default);
  if (command == compileTemplate(workload, subject))
    return std::nullopt;
  return invoke(plan, job, command);
}

Invocation precompileCommand(const Plan& plan, const Job& job) {
  const suite::InputFile& file = *plan.files[job.caseIndex];
  const std::string extension = file.path.extension();
  const char* language = extension == ".c"    ? "c-header"
                         : extension == ".m"  ? "objective-c-header"
                         : extension == ".mm" ? "objective-c++-header"
                                              : "c++-header";
  const suite::Command& own = plan.workloadOf(job.caseIndex).command;
  const std::string made = job.header.string() + ".gch";
  Invocation invocation =
      invoke(plan, job, own,
             {{"input", text(job.header)}, {"output", text(made)}, {"args", {file.args, true}}});
  suite::Command& words = invocation.argv;
  std::erase_if(words, [](const std::string& word) {
    return word == "-fsyntax-only" || word == "-S" || word == "-E" || word == "-emit-llvm";
  });
  // A later -o holds over one that the command has for another file.
  if (const auto input = std::ranges::find(words, job.header.string()); input != words.end()) {
    words.insert(input, {"-x", language});
    if (!suite::mentions(own, "output"))
      append(words, {"-o", made});
  }
  return invocation;
}

Invocation prepareCommand(const Plan& plan, const Job& job) {
  return invoke(plan, job, plan.workloadOf(job.caseIndex).prepare);
}

Invocation checkCommand(const Plan& plan, const Job& job) {
  return invoke(plan, job, plan.workloadOf(job.caseIndex).check);
}

Invocation generateCommand(const Plan& plan, std::uint32_t caseIndex, std::uint32_t shard) {
  return {
      suite::expand(plan.workloadOf(caseIndex).generate, shardVariables(plan, caseIndex, shard)),
      plan.suite.folder};
}

generate::Request generateRequest(const Plan& plan, std::uint32_t caseIndex, std::uint32_t shard) {
  const record::Case& item = plan.run.cases[caseIndex];
  const suite::Workload& workload = plan.workloadOf(caseIndex);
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
