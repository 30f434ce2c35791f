#pragma once

#include "harness/base/support/files.h"
#include "harness/define/plan/experiment.h"
#include "harness/inquire/hunt/hunt.h"

#include <functional>

namespace irfarm::hunt {

struct Settings {
  double budgetSeconds = 0; ///< 0 for that of the hunt that is resumed, or else the default.
  std::uint64_t seed = 0;
  bool resume = false;
};

using Source = std::function<std::optional<probe::Assignment>()>;
using Sink = std::function<void(const probe::Report&)>;

/// What a search needs of the world.
struct Context {
  fs::path store;
  std::vector<std::string> listedSubjects; ///< In the suite. Each has findings of its own.
  /// As Farm::hunt.
  std::function<std::optional<std::string>(const Source&, const Sink&)> measure;
  std::function<double()> now;
  std::function<void(const std::string&)> say;
};

Header headerOf(const suite::Suite& suite, const plan::Experiment& experiment,
                std::vector<std::string> passes);

/// Starts or resumes a hunt, and goes on until its budget is spent or the job must stop.
Hunt search(Header header, const suite::Hunt& table, const Settings& settings,
            const Context& context);

} // namespace irfarm::hunt
