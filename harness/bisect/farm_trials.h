#pragma once

#include "harness/bisect/trials.h"
#include "harness/farm/farm.h"

namespace irfarm::bisect {

/// Answers from the store where it has the samples, and else builds and measures.
class FarmTrials final : public Trials {
public:
  /// With `isFresh`, no run from before this job is used.
  FarmTrials(farm::Farm& farm, std::string variant, bool isFresh = false);

  const std::string& variant() const override { return subject; }
  std::size_t width() const override;
  void say(const std::string& text) override { job.say(text); }

  /// Those that must be measured are measured in one run.
  std::vector<Trial> compareAll(const git::Commit& base, const std::vector<git::Commit>& heads,
                                const Request& request) override;
  Trial measureAlone(const git::Commit& commit, const Request& request) override;
  Trial compareCopies(const git::Commit& commit) override;

private:
  /// A run of these builds, the first of which is the baseline.
  std::shared_ptr<const record::Run> measure(std::vector<plan::Install> installs,
                                             const Request& request);
  std::vector<plan::Install> build(const std::vector<git::Commit>& commits);
  plan::Selection selectionOf(const Request& request) const;
  std::optional<Trial> recall(const git::Commit& base, const git::Commit& head,
                              const Request& request);

  farm::Farm& job;
  std::string subject;
  bool isFresh;
  std::vector<store::Entry> stored;                      ///< When the job began.
  std::vector<std::shared_ptr<const record::Run>> taken; ///< Since then.
};

} // namespace irfarm::bisect
