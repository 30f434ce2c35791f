#pragma once

// An *experiment* is all that one run will measure: subjects, cases, and the commands for each.
// Rank 0 makes it once, from a suite or a command line, and sends it to the ranks, which read no
// suite. In it, the bundled compiler is a subject with commands like any other.

#include "harness/define/suite/suite.h"
#include "harness/model/run.h"

namespace irfarm::plan {

/// What one subject runs for one step of a workload. Besides a suite's variables, these commands
/// have some that start with a dot, and so cannot clash with a user's: {.cores}, {.artifact},
/// {.function} and {.file}.
struct StepCommands {
  suite::Command measured;
  bool requiresOutput = true; ///< If it names {output}.
  /// Runs untimed, once for each input. Its {output} is kept as {.artifact}.
  suite::Command makesArtifact;
  bool outputIsArtifact = false; ///< For the next step, which then need not make one.
  /// Runs untimed, once for each input. Its exact counters are added to each sample.
  suite::Command addsCounters;
  /// For a step that runs the input: added to `measured` for each {.file} that it reads or writes.
  /// Those that it writes are checked against the expected results.
  suite::Command forEachArgument;
  suite::Command forEachResult;
  suite::Command listsFunctions; ///< Prints the signatures of those in {.artifact}.
  /// Otherwise a file that made-up inputs do not suit is only compiled.
  bool isRequired = true;
  /// Added to `measured`, before a file's path, to have it list its kernels there.
  std::string listsKernels;

  bool hasReference() const { return !forEachResult.empty(); }
};

/// What a subject gives to each of its commands.
struct SubjectSettings {
  suite::Variables vars;
  std::map<std::string, std::string> env;
  std::filesystem::path prefix;
};

struct Experiment {
  model::Run run;               ///< What is stored of it. It has no id, machines or samples yet.
  std::filesystem::path folder; ///< {suite_dir}, and the working folder of commands.
  // In the order of the run's subjects that were built, its workloads and its cases.
  std::vector<SubjectSettings> subjects;
  std::vector<suite::Procedure> procedures;
  std::vector<std::optional<suite::InputFile>> files;
  /// By workload, step and subject.
  std::map<std::tuple<std::uint32_t, model::Step, std::uint32_t>, StepCommands> commands;
  bool needsCuda = false;         ///< A GPU whose driver does not work is of no use to it.
  std::vector<std::string> notes; ///< Choices that the user should hear of.

  const suite::Procedure& procedureOf(std::uint32_t caseIndex) const {
    return procedures[run.cases[caseIndex].workload];
  }
  const StepCommands& commandsOf(std::uint32_t caseIndex, model::Step step,
                                 std::uint32_t subject) const {
    return commands.at({run.cases[caseIndex].workload, step, subject});
  }
};

} // namespace irfarm::plan
