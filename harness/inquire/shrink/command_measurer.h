#pragma once

#include "harness/inquire/shrink/measurer.h"
#include "harness/inquire/shrink/shrink.h"
#include "harness/lab/measure/node.h"
#include "harness/lab/measure/workspace.h"

#include <chrono>

namespace irfarm::shrink {

/// Runs the user's commands in the current folder, on a fresh copy of each input.
class CommandMeasurer final : public Measurer {
public:
  /// Throws InputError for a command that lacks {input} or cannot be started.
  explicit CommandMeasurer(const Settings& settings);

  Timing time(const std::string& text, double leastHead) override;
  FullVerdict judge(const std::string& text) override;
  void limitTo(double seconds) override;
  double secondsLeft() const override;

private:
  launcher::Launch launchOf(std::size_t side, const std::vector<std::uint32_t>& cores) const;
  /// Waits for that side, and notes its time and any failure.
  void finish(std::size_t side, const launcher::Launch& launch, Timing& timing);
  void follow(const judge::Row& row);

  const Settings& settings;
  measure::Workspace workspace;
  measure::NodeShare node = measure::surveyNode();
  fs::path copy;
  std::array<suite::Command, 2> commands;
  std::chrono::steady_clock::time_point budgetStart;
  double budgetSeconds = noLimit;

  // How to measure. The verdict on the original decides.
  suite::Measure method;
  bool isDuet = false;
  std::size_t coreCount = 1;
  bool hasJudged = false;
  Timing last;
  double longestSeconds = 0; ///< Of any execution, on the wall's clock.
};

} // namespace irfarm::shrink
