#include "harness/farm/resources.h"

#include <algorithm>
#include <functional>

namespace irfarm::farm {
namespace {

/// The rest is for the ranks themselves and for the page cache that inputs pass through.
constexpr double usableMemoryShare = 0.9;

template <class Item, class Key, class KeyOf = std::identity>
std::vector<Item> firstFree(const std::vector<Item>& all, const std::set<Key>& busy,
                            std::size_t count, KeyOf keyOf = {}) {
  std::vector<Item> chosen;
  for (auto item = all.begin(); item != all.end() && chosen.size() < count; ++item)
    if (!busy.contains(std::invoke(keyOf, *item)))
      chosen.push_back(*item);
  return chosen;
}

} // namespace

Resources::Resources(std::vector<measure::Allowance> allowances) : ranks(std::move(allowances)) {
  for (const measure::Allowance& rank : ranks) {
    // One that is lost has nothing.
    if (rank.cores.empty())
      continue;
    Node& node = nodes[rank.machine.host];
    node.cores.insert(rank.cores.begin(), rank.cores.end());
    node.memoryBytes = std::max(node.memoryBytes, usableMemoryShare * rank.memoryBytes);
    ++node.ranks;
  }
  for (const auto& [host, node] : nodes)
    leastMemory = std::min(leastMemory, node.memoryBytes);
}

bool Resources::isPossible(std::uint32_t rank, const Demand& demand) const {
  return demand.cores <= ranks[rank].cores.size() && demand.gpus <= ranks[rank].gpus.size();
}

std::optional<Grant> Resources::acquire(std::uint32_t rank, const Demand& demand) {
  Node& node = nodes.at(ranks[rank].machine.host);
  Grant grant{firstFree(ranks[rank].cores, node.busyCores, demand.cores),
              firstFree(ranks[rank].gpus, node.busyGpus, demand.gpus, &measure::Gpu::id),
              demand.memoryBytes};
  const bool hasMemory =
      node.busyCores.empty() || node.reservedBytes + demand.memoryBytes <= node.memoryBytes;
  if (grant.cores.size() < demand.cores || grant.gpus.size() < demand.gpus || !hasMemory)
    return std::nullopt;
  node.busyCores.insert(grant.cores.begin(), grant.cores.end());
  for (const measure::Gpu& gpu : grant.gpus)
    node.busyGpus.insert(gpu.id);
  node.reservedBytes += grant.memoryBytes;
  return grant;
}

void Resources::release(std::uint32_t rank, const Grant& grant) {
  Node& node = nodes.at(ranks[rank].machine.host);
  for (const std::uint32_t core : grant.cores)
    node.busyCores.erase(core);
  for (const measure::Gpu& gpu : grant.gpus)
    node.busyGpus.erase(gpu.id);
  node.reservedBytes -= grant.memoryBytes;
}

std::uint32_t Resources::fairCores(std::uint32_t rank, std::size_t tasks) const {
  const Node& node = nodes.at(ranks[rank].machine.host);
  const std::size_t here = std::min((tasks + nodes.size() - 1) / nodes.size(), node.ranks);
  return std::clamp<std::size_t>(node.cores.size() / here, 1, ranks[rank].cores.size());
}

std::size_t Resources::width() const {
  std::size_t total = 0;
  for (const auto& [host, node] : nodes)
    total += std::min(node.ranks, node.cores.size());
  return total;
}

} // namespace irfarm::farm
