#include "harness/judge/method.h"

#include "harness/base/stats/tuning.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace irfarm::judge {

using model::Mode;
using model::Pairing;

namespace {

/// What happens when a rule applies to a workload that asks for `pairing = "duet"`.
enum class IfDuetAsked { IsRefused, IsOverruled, IsGranted };

struct Rule {
  bool (*applies)(const Circumstances&);
  Mode mode;
  IfDuetAsked ifDuetAsked;
  std::string_view key;
  std::string_view reason;
};

using Facts = const Circumstances&;

/// The first that applies decides. With none, it is a duet.
constexpr auto rules = std::to_array<Rule>({
    {[](Facts f) { return f.judgesWall && f.isParallel; }, Mode::Multicore,
     IfDuetAsked::IsOverruled},
    {[](Facts f) { return f.judgesWall; }, Mode::Interleaved, IfDuetAsked::IsRefused, "metric",
     "each one's wall time includes the other's"},
    {[](Facts f) { return f.hasWallTimers && f.pairing == Pairing::Duet; }, Mode::Interleaved,
     IfDuetAsked::IsRefused, "phases",
     "these wall-clock timers would count the other subject's time"},
    {[](Facts f) { return f.cores > 1; }, Mode::Interleaved, IfDuetAsked::IsRefused, "cores",
     "a sample cannot have more cores"},
    {[](Facts f) { return f.usesGpu; }, Mode::Interleaved, IfDuetAsked::IsRefused, "gpus",
     "they would compete for the GPU"},
    {[](Facts f) { return f.isAlone || f.isSimulated || f.pairing == Pairing::Interleaved; },
     Mode::Interleaved, IfDuetAsked::IsOverruled},
    {[](Facts f) { return f.sharesFiles; }, Mode::Interleaved, IfDuetAsked::IsGranted, "",
     "they share files"},
    {[](Facts f) { return f.cannotBeWatched; }, Mode::Interleaved, IfDuetAsked::IsGranted, "",
     R"(this kernel does not show whether they share files; pairing = "duet" says that they do not)"},
    {[](Facts f) { return f.failedInDuet; }, Mode::Interleaved, IfDuetAsked::IsGranted, "",
     "one failed while both ran at once"},
    {[](Facts f) { return !f.fitsTwice; }, Mode::Interleaved, IfDuetAsked::IsGranted, "",
     "both would not fit in memory"},
});

} // namespace

Circumstances circumstancesOf(const model::Workload& workload, model::Step step) {
  return {.pairing = workload.pairing,
          .judgesWall =
              workload.metric->inDuet == model::InDuet::Invalid ||
              workload.focusMetric.value_or(workload.metric)->inDuet == model::InDuet::Invalid,
          .hasWallTimers = workload.hasWallTimers,
          .cores = workload.cores,
          .usesGpu = workload.gpusOf(step) > 0,
          .isSimulated = workload.isSimulated};
}

Method chooseMethod(const Circumstances& circumstances) {
  for (const Rule& rule : rules)
    if (rule.applies(circumstances) &&
        (circumstances.pairing != Pairing::Duet || rule.ifDuetAsked != IfDuetAsked::IsGranted))
      return {rule.mode, rule.key.empty() ? rule.reason : ""};
  return {};
}

std::vector<Refusal> refuseDuet(const Circumstances& circumstances) {
  std::vector<Refusal> refusals;
  for (const Rule& rule : rules)
    if (circumstances.pairing == Pairing::Duet && rule.ifDuetAsked == IfDuetAsked::IsRefused &&
        rule.applies(circumstances))
      refusals.push_back(
          {rule.key, fmt::format(R"(pairing = "duet" runs both subjects at once on one core, )"
                                 R"(so {}; use "auto" or "interleaved")",
                                 rule.reason)});
  return refusals;
}

bool usedSeveralCores(const model::Workload& workload, double wallSeconds, double overlapSeconds) {
  // Among many benchmarks in one process, the threaded one may be a small share.
  const double share = workload.judgeTotal ? stats::tuning::parallelShare : 0;
  return overlapSeconds > std::max(share * wallSeconds, stats::tuning::parallelSeconds);
}

} // namespace irfarm::judge
