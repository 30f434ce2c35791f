#include "harness/measure/reproduce.h"

#include "harness/support/files.h"
#include "harness/support/secrets.h"
#include "harness/support/text.h"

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

suite::Command generateLine(const generate::Request& request, const fs::path& output) {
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

std::string reproduceCommand(const plan::Plan& plan, const plan::Job& job, record::Step step,
                             const fs::path& inputFolder) {
  const suite::Workload& workload = plan.workloadOf(job.caseIndex);
  const record::Subject& subject = plan.run.subjects[job.subject];
  Script script({inputFolder, job.folder}, {ownExecutable(), "env", plan.suite.path,
                                            subject.commit.empty() ? subject.name : subject.variant,
                                            plan.suite.subjects[job.subject].prefix, "--"});
  if (!workload.generator.empty()) {
    suite::Command command =
        generateLine(plan::generateRequest(plan, job.caseIndex, job.shard), job.input);
    if (step == record::Step::Run)
      command.insert(command.end(), {"--reference", inputFolder});
    script.add({command, plan.suite.folder});
  } else if (!workload.generate.empty()) {
    script.add(plan::generateCommand(plan, job.caseIndex, job.shard), job.input);
  }
  if (suite::mentions(workload.command, "workdir") || suite::mentions(workload.prepare, "workdir"))
    script.add({{"mkdir", job.workdir}, plan.suite.folder});
  if (!workload.prepare.empty())
    script.add(plan::prepareCommand(plan, job));
  if (step == record::Step::Run) {
    plan::Job fresh = job;
    fresh.module = job.output();
    script.add(plan::moduleCommand(plan, fresh));
    script.add(plan::measuredCommand(plan, fresh, step));
    return validUtf8(secrets::masked(script.text));
  }
  script.add(plan::measuredCommand(plan, job, step));
  if (!workload.check.empty())
    script.add(plan::checkCommand(plan, job));
  return validUtf8(secrets::masked(script.text));
}

} // namespace irfarm::measure
