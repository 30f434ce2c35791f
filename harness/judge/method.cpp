#include "harness/judge/method.h"

#include "harness/stats/tuning.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace irfarm::judge {

using record::Mode;
using record::Pairing;

namespace {

/// What becomes of `pairing = "duet"` when a rule applies.
enum class Insisting { IsRefused, IsOverruled, Prevails };

struct Rule {
  bool (*applies)(const Circumstances&);
  Mode mode;
  Insisting insisting;
  std::string_view key;
  std::string_view reason;
};

using Facts = const Circumstances&;

/// The first that applies decides. With none, it is a duet.
constexpr auto rules = std::to_array<Rule>({
    {[](Facts f) { return f.judgesWall && f.isParallel; }, Mode::Multicore, Insisting::IsOverruled},
    {[](Facts f) { return f.judgesWall; }, Mode::Interleaved, Insisting::IsRefused, "metric",
     "each one's wall time includes the other's"},
    {[](Facts f) { return f.hasWallTimers; }, Mode::Interleaved, Insisting::IsRefused, "phases",
     "these wall-clock timers would count the other subject's time"},
    {[](Facts f) { return f.cores > 1; }, Mode::Interleaved, Insisting::IsRefused, "cores",
     "a sample cannot have more cores"},
    {[](Facts f) { return f.usesGpu; }, Mode::Interleaved, Insisting::IsRefused, "gpus",
     "they would compete for the GPU"},
    {[](Facts f) { return f.isAlone || f.isSimulated || f.pairing == Pairing::Interleaved; },
     Mode::Interleaved, Insisting::IsOverruled},
    {[](Facts f) { return f.sharesFiles; }, Mode::Interleaved, Insisting::Prevails, "",
     "they share files"},
    {[](Facts f) { return f.failedInDuet; }, Mode::Interleaved, Insisting::Prevails, "",
     "one failed while both ran at once"},
    {[](Facts f) { return !f.fitsTwice; }, Mode::Interleaved, Insisting::Prevails, "",
     "both would not fit in memory"},
});

} // namespace

Circumstances circumstancesOf(const record::Workload& workload, record::Step step) {
  return {.pairing = workload.pairing,
          .judgesWall = workload.metric == "wall" || workload.focusMetric == "wall",
          .hasWallTimers = workload.hasWallTimers,
          .cores = workload.cores,
          .usesGpu = workload.gpusOf(step) > 0,
          .isSimulated = workload.cachegrind};
}

Method chooseMethod(const Circumstances& circumstances) {
  for (const Rule& rule : rules)
    if (rule.applies(circumstances) &&
        (circumstances.pairing != Pairing::Duet || rule.insisting != Insisting::Prevails))
      return {rule.mode, rule.key.empty() ? rule.reason : ""};
  return {};
}

std::vector<Refusal> refuseDuet(const Circumstances& circumstances) {
  std::vector<Refusal> refusals;
  for (const Rule& rule : rules)
    if (circumstances.pairing == Pairing::Duet && rule.insisting == Insisting::IsRefused &&
        rule.applies(circumstances))
      refusals.push_back(
          {rule.key, fmt::format(R"(pairing = "duet" runs both subjects at once on one core, )"
                                 R"(so {}; use "auto" or "interleaved")",
                                 rule.reason)});
  return refusals;
}

bool usedSeveralCores(const record::Workload& workload, double wallSeconds, double overlapSeconds) {
  // Among many benchmarks in one process, the threaded one may be a small share.
  const double share = workload.judgeTotal ? stats::tuning::parallelShare : 0;
  return overlapSeconds > std::max(share * wallSeconds, stats::tuning::parallelSeconds);
}

} // namespace irfarm::judge
