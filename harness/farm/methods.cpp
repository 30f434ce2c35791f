#include "harness/farm/methods.h"

#include "harness/support/error.h"
#include "harness/support/hash.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::farm {

void chooseCounters(record::Run& run, const std::vector<measure::Allowance>& ranks,
                    Progress& progress) {
  if (std::ranges::all_of(
          ranks, [](const auto& rank) { return rank.machine.counters || rank.cores.empty(); }))
    return;
  const auto lacking = std::ranges::find_if(
      ranks, [](const auto& rank) { return !rank.hasValgrind && !rank.cores.empty(); });
  for (record::Workload& workload : run.workloads) {
    if (workload.metric != "instructions")
      continue;
    if (lacking != ranks.end())
      throw InputError(fmt::format("workload '{}' counts instructions, but hardware counters are "
                                   "unavailable, and {} has no valgrind to fall back on",
                                   workload.name, lacking->machine.host));
    workload.cachegrind = true;
    progress.say(fmt::format("{}: no hardware counters, so cachegrind counts instructions, about "
                             "{} times slower",
                             workload.name, measure::cachegrindSlowdown));
    // Nor may a run that counted one way be resumed the other way.
    ++run.header.fingerprint;
  }
}

void chooseTargets(plan::Plan& plan, std::vector<measure::Allowance>& ranks, Progress& progress) {
  const auto hasCuda = [](const measure::Allowance& rank) {
    return !rank.machine.gpu.empty() && !rank.cores.empty();
  };
  const bool isAvailable = std::ranges::any_of(ranks, hasCuda);
  std::vector<std::string> onHost;
  bool usesCuda = false;
  for (std::size_t index = 0; index < plan.run.workloads.size(); ++index) {
    record::Workload& workload = plan.run.workloads[index];
    if (workload.runTarget != "cuda")
      continue;
    const bool isAuto = plan.suite.workloads[index].target == suite::Target::Auto;
    if (!isAuto && !isAvailable)
      throw InputError(
          fmt::format(R"(workload '{}' has target = "cuda", but no rank has a GPU. On {}, {}. )"
                      R"(target = "auto" would compile to PTX and run on the host)",
                      workload.name, ranks[0].machine.host, ranks[0].whyNoCuda));
    // Two samples never share a GPU, so one who insists on duets gets the host.
    if (isAvailable && workload.pairing != record::Pairing::Duet) {
      workload.gpus = std::max(workload.gpus, 1U);
      usesCuda = true;
    } else {
      workload.runTarget = "host";
      workload.gpus = 0;
      onHost.push_back(workload.name);
    }
  }
  if (!onHost.empty())
    progress.say(fmt::format("{}: compiling to PTX, but running on the host: {}",
                             fmt::join(onHost, ", "),
                             isAvailable ? "a duet cannot share a GPU" : ranks[0].whyNoCuda));
  if (!usesCuda)
    return;
  // A run on GPUs may not be resumed on the host.
  plan.run.header.fingerprint = hashBytes(fmt::format("{} cuda", plan.run.header.fingerprint));
  for (measure::Allowance& rank : ranks)
    if (!hasCuda(rank))
      rank.gpus.clear();
}

} // namespace irfarm::farm
