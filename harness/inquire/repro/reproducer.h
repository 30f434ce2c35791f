#pragma once

// A *reproducer* is a folder for someone without irfarm: one case's input, and a script that times
// both sides on it. Programs are not copied. The script names each by a variable.

#include "harness/base/support/process.h"
#include "harness/define/plan/commands.h"

namespace irfarm::repro {

/// Writes the files of one case into a folder, and knows the commands that use them.
class Reproducer {
public:
  /// `experiment` has that case, and BASE and HEAD as its subjects, or only one. `folder` is
  /// absolute.
  Reproducer(const plan::Experiment& experiment, std::uint32_t caseIndex, model::Step step,
             fs::path folder);

  const fs::path& input() const { return inputPath; }

  /// Also copies the scripts and data that the commands name.
  void writeScript();

  /// Runs the script once. Returns why it failed, if it did.
  std::optional<std::string> check() const;

  /// What each side's programs say of themselves.
  std::string versions() const;

  /// The variables that the script must be given, with what each is for.
  std::map<std::string, std::string> required;

  /// A shell line for the suite's folder that runs a subject's measured command on {input}, and
  /// writes in `scratch`. Throws InputError if the case takes more than that command.
  std::string measuredLine(std::uint32_t subject, const fs::path& scratch) const;

private:
  plan::SampleSetup setupOf(std::uint32_t subject) const;
  void writeInput();
  void preprocess(const suite::InputFile& file);
  std::string lineOf(const plan::Invocation& invocation, std::uint32_t subject);
  std::string programWord(const fs::path& program, const std::string& word, std::uint32_t subject);
  std::string fileWord(const std::string& word, const fs::path& from);
  std::string sideName(std::uint32_t subject) const;

  plan::Experiment experiment;
  std::uint32_t caseIndex;
  model::Step step;
  fs::path folder;
  fs::path inputPath;
  generate::Reference reference;
  std::map<std::pair<std::uint32_t, fs::path>, std::string> programs; ///< To their variables.
  std::map<fs::path, std::string> copies;
  Environment values; ///< What the script's variables are on this machine.
  std::string settings;
};

} // namespace irfarm::repro
