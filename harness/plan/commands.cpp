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

Invocation invoke(const Plan& plan, const Job& job, const suite::Command& command) {
  const suite::Subject& subject = plan.suite.subjects[job.subject];
  const std::optional<suite::InputFile>& file = plan.files[job.caseIndex];
  suite::Variables variables = shardVariables(plan, job.caseIndex, job.shard);
  variables["input"] = text(job.input);
  variables["output"] = text(job.output());
  variables["metrics"] = text(job.metrics());
  variables["prefix"] = text(subject.prefix);
  variables["args"] = {file ? file->args : suite::Command(), true};
  return {suite::expand(command, subject.vars, variables),
          file && !file->folder.empty() ? file->folder : plan.suite.folder, subject.env};
}

suite::Command compileFor(const std::string& target, const suite::Workload& workload,
                          const suite::Subject& subject) {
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
  const bool setsThreads = std::ranges::any_of(
      command, [](const std::string& word) { return word.starts_with("--threads"); });
  if (!setsThreads)
    append(command, {"--threads", std::to_string(workload.cores)});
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
    return invoke(plan, job, compileTemplate(workload, subject));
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
