#include "harness/lab/farm/resources.h"

#include "harness/base/stats/tuning.h"

#include <algorithm>

namespace irfarm::farm {
namespace {

/// The rest is for the ranks themselves and for the page cache that inputs pass through.
constexpr double usableMemoryShare = 0.9;

std::vector<measure::Gpu> freeGpus(const measure::NodeShare& rank,
                                   const std::set<std::string>& busy, std::size_t count) {
  std::vector<measure::Gpu> chosen;
  for (auto gpu = rank.gpus.begin(); gpu != rank.gpus.end() && chosen.size() < count; ++gpu)
    if (!busy.contains(gpu->id))
      chosen.push_back(*gpu);
  return chosen;
}

/// One thread of each free core. Only a demand for more than all its cores gets their siblings.
void addFreeCores(Grant& grant, const measure::NodeShare& rank, const std::set<std::uint32_t>& busy,
                  std::size_t count) {
  for (std::size_t index = 0; index < rank.cores.size() && grant.cores.size() < count; ++index) {
    const std::uint32_t core =
        rank.physicalCores.empty() ? rank.cores[index] : rank.physicalCores[index];
    if (!busy.contains(core) &&
        (grant.physicalCores.insert(core).second || grant.physicalCores.size() == rank.coreCount()))
      grant.cores.push_back(rank.cores[index]);
  }
}

} // namespace

Resources::Resources(std::vector<measure::NodeShare> nodeShares) : ranks(std::move(nodeShares)) {
  for (const measure::NodeShare& rank : ranks) {
    // One that is lost has nothing.
    if (rank.cores.empty())
      continue;
    Node& node = nodes[rank.machine.host];
    const auto& cores = rank.physicalCores.empty() ? rank.cores : rank.physicalCores;
    node.cores.insert(cores.begin(), cores.end());
    if (rank.coreQuota > 0)
      node.quota = std::min<std::size_t>(node.quota, rank.coreQuota);
    node.memoryBytes = std::max(node.memoryBytes, usableMemoryShare * rank.memoryBytes);
    ++node.ranks;
  }
  for (const auto& [host, node] : nodes)
    leastMemory = std::min(leastMemory, node.memoryBytes);
}

bool Resources::isPossible(std::uint32_t rank, const Demand& demand) const {
  return demand.cores <= mostCores(rank) && demand.gpus <= ranks[rank].gpus.size();
}

std::optional<Grant> Resources::acquire(std::uint32_t rank, const Demand& demand) {
  Node& node = nodes.at(ranks[rank].machine.host);
  if (node.busyCores.size() >= node.capacity())
    return std::nullopt;
  Grant grant{.gpus = freeGpus(ranks[rank], node.busyGpus, demand.gpus),
              .memoryBytes = demand.memoryBytes};
  addFreeCores(grant, ranks[rank], node.busyCores, demand.cores);
  const bool hasMemory =
      node.busyCores.empty() || node.reservedBytes + demand.memoryBytes <= node.memoryBytes;
  if (grant.cores.size() < demand.cores || grant.gpus.size() < demand.gpus || !hasMemory ||
      node.busyCores.size() + grant.cores.size() > node.quota)
    return std::nullopt;
  node.busyCores.insert(grant.physicalCores.begin(), grant.physicalCores.end());
  for (const measure::Gpu& gpu : grant.gpus)
    node.busyGpus.insert(gpu.id);
  node.reservedBytes += grant.memoryBytes;
  return grant;
}

void Resources::release(std::uint32_t rank, const Grant& grant) {
  Node& node = nodes.at(ranks[rank].machine.host);
  for (const std::uint32_t core : grant.physicalCores)
    node.busyCores.erase(core);
  for (const measure::Gpu& gpu : grant.gpus)
    node.busyGpus.erase(gpu.id);
  node.reservedBytes -= grant.memoryBytes;
}

std::uint32_t Resources::fairCores(std::uint32_t rank, std::size_t tasks) const {
  const Node& node = nodes.at(ranks[rank].machine.host);
  const std::size_t here = std::min((tasks + nodes.size() - 1) / nodes.size(), node.ranks);
  return here == 1 ? mostCores(rank)
                   : std::clamp<std::size_t>(node.capacity() / here, 1, ranks[rank].coreCount());
}

std::size_t Resources::mostCores(std::uint32_t rank) const {
  const measure::NodeShare& has = ranks[rank];
  return has.cores.empty() ? 0 : std::min(has.cores.size(), nodes.at(has.machine.host).quota);
}

std::uint32_t Resources::severalCores() const {
  std::size_t count = stats::tuning::severalCores;
  for (std::uint32_t rank = 0; rank < ranks.size(); ++rank)
    if (mostCores(rank) > 0)
      count = std::min({count, mostCores(rank), ranks[rank].coreCount()});
  return count;
}

std::size_t Resources::width() const {
  std::size_t total = 0;
  for (const auto& [host, node] : nodes)
    total += std::min(node.ranks, node.capacity());
  return total;
}

} // namespace irfarm::farm
