#pragma once

#include "harness/lab/measure/node.h"

#include <limits>
#include <map>
#include <optional>
#include <set>

namespace irfarm::farm {

struct Demand {
  std::uint32_t cores = 1;
  std::uint32_t gpus = 0;
  double memoryBytes = 0;
};

struct Grant {
  std::vector<std::uint32_t> cores;      ///< Logical CPUs.
  std::set<std::uint32_t> physicalCores; ///< Those that they lie on.
  std::vector<measure::Gpu> gpus;
  double memoryBytes = 0;
};

/// The cores, GPUs and memory of every node. No two tasks ever share a physical core or a GPU, or
/// pass a control group's quota, so with more ranks than cores, the ranks take turns.
class Resources {
public:
  /// One allowance for each rank. Ranks on one node may have the same cores or different ones.
  explicit Resources(std::vector<measure::NodeShare> ranks);

  /// Whether the rank could meet `demand` if its node were idle.
  bool isPossible(std::uint32_t rank, const Demand& demand) const;
  /// Nothing while it must wait. The memory in a demand is only a guess, so an idle node grants any
  /// amount.
  std::optional<Grant> acquire(std::uint32_t rank, const Demand& demand);
  void release(std::uint32_t rank, const Grant& grant);

  /// The rank's part of its node's cores, when that many tasks are spread over all nodes.
  std::uint32_t fairCores(std::uint32_t rank, std::size_t tasks) const;

  /// The most CPUs that one task of the rank can have. Past its physical cores, they are siblings.
  std::size_t mostCores(std::uint32_t rank) const;
  /// What every rank can give a subject that has a use for several.
  std::uint32_t severalCores() const;

  double leastMemoryBytes() const { return leastMemory; }
  /// How many one-core tasks can run at once.
  std::size_t width() const;
  const std::vector<measure::NodeShare>& nodeShares() const { return ranks; }

private:
  struct Node {
    std::set<std::uint32_t> cores; ///< The physical ones that some rank may use.
    std::size_t quota = std::numeric_limits<std::size_t>::max();
    std::size_t ranks = 0;
    std::set<std::uint32_t> busyCores;
    std::set<std::string> busyGpus; ///< Their ids.
    double memoryBytes = 0;
    double reservedBytes = 0;

    std::size_t capacity() const { return std::min(cores.size(), quota); }
  };

  std::vector<measure::NodeShare> ranks;
  std::map<std::string, Node> nodes;
  double leastMemory = std::numeric_limits<double>::max();
};

} // namespace irfarm::farm
