#pragma once

#include "harness/lab/farm/farm.h"
#include "harness/lab/lab.h"

namespace irfarm::farm {

/// The real lab. It recalls what the store has, and has the farm build and measure the rest.
class FarmLab final : public lab::Lab {
public:
  /// With `isFresh`, no run from before this job is used.
  FarmLab(Farm& farm, std::string variant, bool isFresh = false);

  std::string variant() const override { return subject; }
  std::size_t width() const override;
  void say(const std::string& text) override { source.say(text); }

  std::shared_ptr<const model::Run> measure(const std::vector<git::Commit>& commits,
                                            const lab::Request& request) override;
  std::optional<lab::Trial> recall(const git::Commit& base, const git::Commit& head,
                                   const lab::Request& request) override;

private:
  plan::Selection selectionOf(const lab::Request& request) const;
  Farm& source;
  std::string subject;
  bool isFresh;
  std::vector<store::Entry> stored;                     ///< When the job began.
  std::vector<std::shared_ptr<const model::Run>> taken; ///< Since then.
};

/// One for each of the suite's subjects.
std::vector<std::unique_ptr<lab::Lab>> labsOf(Farm& farm, bool isFresh = false);

} // namespace irfarm::farm
