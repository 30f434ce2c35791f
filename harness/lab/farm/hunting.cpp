#include "harness/define/plan/programs.h"
#include "harness/lab/farm/dispatcher.h"
#include "harness/lab/farm/farm.h"
#include "harness/lab/farm/resources.h"

#include <fmt/format.h>

namespace irfarm::farm {

plan::Experiment Farm::prepareHunt(plan::ExperimentSpec spec) {
  suite::Suite suite = content;
  suite.workloads = {content.hunt.value().idle};
  spec.selection = {spec.selection.subjects};
  if (!spec.installs.empty())
    spec.repository = repository().folder();
  plan::Experiment experiment = plan::makeExperiment(std::move(suite), spec);
  plan::recordBinaries(experiment);
  ranks = rankPool.tellAll(experiment);
  requireRoom(experiment, Resources(ranks));
  return experiment;
}

std::optional<std::string> Farm::hunt(const std::function<std::optional<probe::Assignment>()>& next,
                                      const std::function<void(const probe::Report&)>& take) {
  Resources resources(ranks);
  const Demand demand{content.hunt.value().idle.cores.value_or(1)};
  std::map<std::uint32_t, Grant> busy;
  const auto handOut = [&] {
    for (std::uint32_t rank = 0; rank < rankPool.size(); ++rank) {
      const std::optional<Grant> grant = busy.contains(rank) || rankPool.isLost(rank)
                                             ? std::nullopt
                                             : resources.acquire(rank, demand);
      if (!grant)
        continue;
      std::optional<probe::Assignment> assignment = next();
      if (!assignment) {
        resources.release(rank, *grant);
        return;
      }
      assignment->cores = grant->cores;
      busy[rank] = *grant;
      rankPool.send(rank, std::move(*assignment));
    }
  };
  if (!rankPool.stopReason())
    handOut();
  while (!busy.empty() && !rankPool.stopReason()) {
    const std::optional<RankPool::Answer> answer = rankPool.receive();
    const auto held = answer ? busy.find(answer->rank) : busy.end();
    if (!answer || held == busy.end())
      continue;
    resources.release(held->first, held->second);
    busy.erase(held);
    if (answer->message) {
      const auto& report = std::get<probe::Report>(*answer->message);
      if (report.fault.empty())
        take(report);
      else if (!rankPool.stopReason())
        rankPool.stopFor(
            fmt::format("{} cannot go on: {}", rankPool.describe(answer->rank), report.fault));
    }
    if (!rankPool.stopReason())
      handOut();
  }
  return rankPool.stopReason();
}

} // namespace irfarm::farm
