#include "harness/lab/farm/builds.h"

#include "harness/base/support/text.h"
#include "harness/lab/farm/resources.h"

#include <deque>
#include <fmt/format.h>
#include <numeric>

namespace irfarm::farm {
namespace {

struct Running {
  std::size_t order;
  Grant grant;
  double started;
};

} // namespace

std::vector<build::Outcome> buildAll(const std::vector<build::Order>& orders, bool oneAtATime,
                                     const std::vector<measure::NodeShare>& ranks,
                                     RankPool& rankPool, Progress& progress) {
  Resources resources(ranks);
  std::vector<build::Outcome> outcomes(orders.size());
  std::deque<std::size_t> waiting(orders.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::map<std::uint32_t, Running> running;

  const auto handOut = [&] {
    const std::size_t atOnce = oneAtATime ? 1 : waiting.size() + running.size();
    for (std::uint32_t rank = 0; rank < ranks.size(); ++rank) {
      if (waiting.empty() || running.size() >= atOnce)
        return;
      // A build may be tuned to the processor that it runs on.
      if (running.contains(rank) || rankPool.isLost(rank) ||
          ranks[rank].machine.cpu != ranks[0].machine.cpu)
        continue;
      if (const auto grant = resources.acquire(rank, {resources.fairCores(rank, atOnce)})) {
        build::Order order = orders[waiting.front()];
        order.cores = grant->cores;
        progress.say(fmt::format("building {} with {} ({})", git::shortHash(order.commit),
                                 countOf(order.cores.size(), "core"), rankPool.describe(rank)));
        rankPool.send(rank, std::move(order));
        running[rank] = {waiting.front(), *grant, rankPool.elapsed()};
        waiting.pop_front();
      }
    }
  };

  for (bool changed = true; !waiting.empty() || !running.empty();) {
    rankPool.throwIfStopped();
    if (changed)
      handOut();
    std::optional<RankPool::Answer> answer = rankPool.receive();
    changed = answer && running.contains(answer->rank);
    if (!changed)
      continue;
    const Running ended = running.extract(answer->rank).mapped();
    resources.release(answer->rank, ended.grant);
    if (!answer->message) {
      waiting.push_front(ended.order);
      continue;
    }
    auto& [outcome, fault] = std::get<Built>(*answer->message);
    const std::string name = git::shortHash(orders[ended.order].commit);
    if (!fault.empty())
      rankPool.stopFor(
          fmt::format("{}, building {}: {}", rankPool.describe(answer->rank), name, fault));
    else if (!outcome.error.empty())
      progress.say(fmt::format("{} did not build: {}", name, outcome.error));
    else if (outcome.wasCached)
      progress.say(name + " was built by another job");
    else
      progress.say(
          fmt::format("built {} in {}", name, formatSeconds(rankPool.elapsed() - ended.started)));
    if (!fault.empty())
      rankPool.throwIfStopped();
    outcomes[ended.order] = std::move(outcome);
  }
  return outcomes;
}

} // namespace irfarm::farm
