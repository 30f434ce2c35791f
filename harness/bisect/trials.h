#pragma once

#include "harness/farm/farm.h"
#include "harness/judge/comparison.h"

namespace irfarm::bisect {

/// A comparison of two commits, and the run that it comes from.
struct Trial {
  std::shared_ptr<const record::Run> run;
  judge::Comparison comparison;
};

/// Compares commits under one of the suite's subjects: from the store where it has their samples,
/// and else by building and measuring them.
class Trials {
public:
  struct Request {
    record::Purpose purpose = record::Purpose::Confirm;
    std::vector<std::string> named; ///< As in plan::Selection.
    plan::Focus focus;
    bool isFresh = false;
    /// Whether stored samples answer the question. Without it, any of an ordinary run do.
    std::function<bool(const judge::Comparison&)> accepts;
  };

  /// With `isFresh`, no run from before this job is used.
  Trials(farm::Farm& farm, std::string variant, bool isFresh = false);

  farm::Farm& farm() const { return job; }
  const std::string& variant() const { return subject; }

  /// Each of `heads` against `base`. Those that must be measured are measured in one run.
  std::vector<Trial> compare(const git::Commit& base, const std::vector<git::Commit>& heads,
                             const Request& request);
  Trial compare(const git::Commit& base, const git::Commit& head, const Request& request);

  /// A run of these builds, the first of which is the baseline.
  std::shared_ptr<const record::Run> measure(std::vector<plan::Install> installs,
                                             const Request& request);
  std::vector<plan::Install> build(const std::vector<git::Commit>& commits);

private:
  plan::Selection selectionOf(const Request& request) const;
  std::optional<Trial> recall(const git::Commit& base, const git::Commit& head,
                              const Request& request);

  farm::Farm& job;
  std::string subject;
  bool isFresh;
  std::vector<store::Entry> stored;                      ///< When the job began.
  std::vector<std::shared_ptr<const record::Run>> taken; ///< Since then.
};

Trial trialOf(std::shared_ptr<const record::Run> run, std::uint32_t base, std::uint32_t head);

} // namespace irfarm::bisect
