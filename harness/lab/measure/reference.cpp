#include "harness/lab/measure/reference.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/define/generate/reference/signature.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace irfarm::measure {
namespace {

using generate::ofEachReplica;
using model::Status;

/// Tried in turn, since a program may divide by a whole number or index with it, and may take the
/// root of a float.
constexpr auto valueRanges =
    std::to_array<generate::ValueRange>({{-1, 1, 8}, {-1, 0, 1}, {0, 1, 8}, {0, 0, 1}});

class ReferenceFinder {
public:
  ReferenceFinder(const plan::Experiment& experiment, Workspace& workspace, const Task& task,
                  const Input& input, std::span<const plan::SampleSetup> sides)
      : experiment(experiment), workspace(workspace), task(task), input(input), sides(sides),
        workload(experiment.procedureOf(input.caseIndex)) {}

  /// Returns the baseline's failure. Throws InputError if the program cannot be called.
  std::optional<StepFailure> find() {
    if (!workload.generator.empty()) {
      reference = generate::writeReference(
          plan::shardSpecOf(experiment, input.caseIndex, input.shard), input.folder.path());
      // A generator's answer is that of one replica, on which a collective is a copy.
      return workload.replicas > 1 ? askBaseline(reference.expected.size()) : std::nullopt;
    }
    const suite::Call& call = experiment.files[input.caseIndex]->call;
    reference = {call.function, call.inputs, call.expected,
                 generate::Tolerance{call.rtol, call.atol}};
    if (!call.function.empty() && !call.inputs.empty() && !call.expected.empty())
      return std::nullopt;

    const generate::Signature signature = signatureOf(call.function);
    reference.function = signature.function;
    if (!call.inputs.empty() || signature.arguments.empty())
      return call.expected.empty() ? requireFinite(askBaseline(signature.results), "its")
                                   : std::nullopt;
    if (!call.expected.empty())
      throw InputError(fmt::format("@{} takes {}, and its entry has `expected` but no `inputs`",
                                   signature.function,
                                   countOf(signature.arguments.size(), "argument")));
    return makeUpInputs(signature);
  }

  generate::Reference reference;

private:
  std::optional<StepFailure> execute(const plan::Invocation& invocation,
                                     const fs::path& output = {}) const {
    launcher::Launch launch = workspace.prepare(invocation, task, workload.measure);
    if (!output.empty())
      launch.outputFile = output;
    return workspace.runUntimed(workspace.runner(0), launch);
  }

  /// From the first side that can tell, as an old revision may not.
  std::vector<generate::Signature> signatures() const {
    const fs::path listing = input.folder.path() / "signatures";
    std::optional<StepFailure> problem;
    for (const plan::SampleSetup& side : sides) {
      problem =
          execute(plan::invoke(experiment, side, plan::commandsOf(experiment, side).listsFunctions),
                  listing);
      if (!problem)
        return generate::parseSignatures(readFile(listing));
    }
    throw InputError("its runtime did not list its functions: it " + problem->failure.message);
  }

  generate::Signature signatureOf(const std::string& function) const {
    const std::vector<generate::Signature> all = signatures();
    if (function.empty() && all.size() == 1)
      return all.front();
    const std::string wanted = function.empty() ? "main" : function;
    std::vector<std::string> names;
    for (const generate::Signature& each : all)
      if (names.emplace_back(each.function) == wanted)
        return each;
    constexpr std::size_t mostListed = 8;
    throw InputError(
        fmt::format("it has no public function '{}'{}", wanted,
                    names.empty() || names.size() > mostListed ? "" : suggest(wanted, names)));
  }

  fs::path arrayPath(std::string_view kind, std::size_t index) const {
    return input.folder.path() / fmt::format("{}-{}-{}.npy", kind, index, generate::replicaMark);
  }

  /// Keeps the baseline's results as the expected ones.
  std::optional<StepFailure> askBaseline(std::size_t results) {
    reference.tolerance = reference.tolerance.value_or(generate::Tolerance());
    reference.expected.resize(results);
    for (std::size_t index = 0; index < results; ++index)
      reference.expected[index] = arrayPath("baseline", index);
    plan::SampleSetup setup = sides.front();
    setup.reference = reference;
    std::optional<StepFailure> problem = execute(plan::measuredCommand(experiment, setup));
    for (std::size_t index = 0; index < results && !problem; ++index) {
      const auto made = ofEachReplica(setup.result(index, workload.replicas), workload.replicas);
      const auto kept = ofEachReplica(reference.expected[index], workload.replicas);
      for (std::size_t replica = 0; replica < made.size(); ++replica)
        if (fs::exists(made[replica]))
          fs::rename(made[replica], kept[replica]);
        else
          problem = {Status::NoOutput, {fmt::format("succeeded, but wrote no result {}", index)}};
    }
    workspace.runner(0).clear();
    return problem;
  }

  std::optional<StepFailure> tryInputs(const generate::Signature& signature,
                                       generate::ValueRange range) {
    reference.inputs.resize(signature.arguments.size());
    for (std::size_t index = 0; index < signature.arguments.size(); ++index) {
      reference.inputs[index] = arrayPath("seeded", index);
      for (std::size_t replica = 0;
           const fs::path& path : ofEachReplica(reference.inputs[index], workload.replicas))
        generate::writeSeededArray(path, signature.arguments[index], range,
                                   Random(workload.seed).fork(index).fork(replica++));
    }
    return askBaseline(signature.results);
  }

  /// Of the baseline's result that has least. NaN and infinity absorb most mistakes, so they check
  /// nothing.
  double finiteShare() const {
    double share = 1;
    for (const fs::path& pattern : reference.expected)
      for (const fs::path& path : ofEachReplica(pattern, workload.replicas))
        share = std::min(share, generate::finiteShare(path));
    return share;
  }

  std::optional<StepFailure> requireFinite(std::optional<StepFailure> problem,
                                           std::string_view inputs) const {
    if (!problem && finiteShare() == 0)
      throw InputError(fmt::format(
          "on {} inputs a result is all NaN or infinite, which checks nothing", inputs));
    return problem;
  }

  std::optional<StepFailure> makeUpInputs(const generate::Signature& signature) {
    std::map<double, generate::ValueRange> working;
    std::optional<StepFailure> problem;
    for (const generate::ValueRange range : valueRanges) {
      problem = tryInputs(signature, range);
      if (problem && problem->status != Status::Failed)
        break;
      if (!problem && working.emplace(finiteShare(), range).first->first == 1)
        return std::nullopt;
    }
    if (!working.empty())
      return requireFinite(tryInputs(signature, working.rbegin()->second), "made-up");
    const std::string_view said = split(trim(problem->failure.errorTail), '\n').back();
    throw InputError(fmt::format("on made-up inputs it {}{}{}", problem->failure.message,
                                 said.empty() ? "" : ": ", said));
  }

  const plan::Experiment& experiment;
  Workspace& workspace;
  const Task& task;
  const Input& input;
  std::span<const plan::SampleSetup> sides;
  const suite::Procedure& workload;
};

} // namespace

std::optional<StepFailure> findReference(const plan::Experiment& experiment, Workspace& workspace,
                                         const Task& task, Input& input,
                                         std::span<const plan::SampleSetup> sides) {
  ReferenceFinder finder(experiment, workspace, task, input, sides);
  try {
    std::optional<StepFailure> problem = finder.find();
    if (!problem)
      input.reference = std::move(finder.reference);
    return problem;
  } catch (const InputError& error) {
    const bool isAskedFor = plan::commandsOf(experiment, sides.front()).isRequired ||
                            experiment.files[input.caseIndex]->call.isGiven();
    return StepFailure{isAskedFor ? Status::NoInput : Status::NotRunnable, {error.what()}};
  }
}

std::optional<std::string> findWrongResult(const plan::Experiment& experiment,
                                           const plan::SampleSetup& setup) {
  const std::uint32_t replicas = experiment.procedureOf(setup.caseIndex).replicas;
  for (std::size_t index = 0; index < setup.reference.expected.size(); ++index) {
    const auto expected = ofEachReplica(setup.reference.expected[index], replicas);
    const auto actual = ofEachReplica(setup.result(index, replicas), replicas);
    for (std::size_t replica = 0; replica < expected.size(); ++replica)
      if (const auto mismatch =
              generate::findMismatch(expected[replica], actual[replica], setup.reference.tolerance))
        return fmt::format("result {}{}: {}", index,
                           replicas > 1 ? fmt::format(" of replica {}", replica) : "", *mismatch);
  }
  return std::nullopt;
}

} // namespace irfarm::measure
