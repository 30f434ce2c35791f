#include "harness/lab/measure/node.h"

#include "harness/base/support/error.h"
#include "harness/base/support/hash.h"
#include "harness/base/support/text.h"
#include "harness/lab/launcher/counters.h"
#include "harness/lab/measure/instrument.h"

#include <algorithm>
#include <fmt/format.h>
#include <hwloc.h>
#include <memory>
#include <sched.h>
#include <set>
#include <sys/utsname.h>
#include <unistd.h>

namespace irfarm::measure {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

Topology loadTopology() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0)
    throwErrno("cannot read the machine's topology");
  Topology topology(raw, hwloc_topology_destroy);
  // The machine's key must not depend on the share of it that a job was given.
  hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  if (hwloc_topology_load(raw) != 0)
    throwErrno("cannot read the machine's topology");
  return topology;
}

/// The number after `key` in a file of /proc or /sys.
std::optional<double> numberIn(const fs::path& file, std::string_view key = "") {
  const std::string text = tryReadFile(file).value_or("");
  const std::size_t at = text.find(key);
  if (at == std::string::npos)
    return std::nullopt;
  const char* start = text.c_str() + at + key.size();
  char* end = nullptr;
  const double number = std::strtod(start, &end);
  return end == start ? std::nullopt : std::optional(number);
}

model::Machine describeMachine(hwloc_topology_t topology) {
  const auto count = [&](hwloc_obj_type_t type) {
    return static_cast<std::uint32_t>(std::max(hwloc_get_nbobjs_by_type(topology, type), 0));
  };
  hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
  const auto info = [&](const char* name) -> std::string {
    const char* value = package ? hwloc_obj_get_info_by_name(package, name) : nullptr;
    return value ? value : "";
  };
  utsname system{};
  ::uname(&system);
  model::Machine machine{
      .host = system.nodename,
      .cpu = info("CPUModel").empty() ? system.machine : std::string(trim(info("CPUModel"))),
      .packages = count(HWLOC_OBJ_PACKAGE),
      .cores = count(HWLOC_OBJ_CORE),
      .threads = count(HWLOC_OBJ_PU),
      .memoryBytes =
          static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)),
      .kernel = system.release,
      .counters = !launcher::whyNoCounters()};
  // No clock speeds or memory sizes: those readings change from one boot to the next.
  std::string identity = fmt::format("{}|{}|{}|{}|{}|{}|{}", machine.cpu, info("CPUFamilyNumber"),
                                     info("CPUModelNumber"), info("CPUPart"), machine.packages,
                                     machine.cores, machine.threads);
  for (const hwloc_obj_type_t level : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE})
    if (hwloc_obj_t cache = hwloc_get_obj_by_type(topology, level, 0))
      identity += fmt::format("|{}x{}", count(level), cache->attr->cache.size);
  machine.key = hashBytes(identity);
  return machine;
}

std::vector<std::uint32_t> usableCores(hwloc_topology_t topology) {
  // By default mpirun binds one or two ranks to a core each, and more to a socket. The farm does
  // its own binding, from all that mpirun itself was given.
  const bool boundByDefault =
      (std::getenv("OMPI_MCA_orte_bound_at_launch") || std::getenv("PRTE_LAUNCHED")) &&
      !std::getenv("OMPI_MCA_hwloc_base_binding_policy") &&
      !std::getenv("OMPI_MCA_hwloc_base_cpu_set");
  cpu_set_t allowed;
  if (::sched_getaffinity(boundByDefault ? ::getppid() : 0, sizeof allowed, &allowed) != 0)
    throwErrno("cannot read which cores this process may use");

  std::vector<hwloc_obj_t> threads;
  for (hwloc_obj_t each = nullptr;
       (each = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, each));)
    if (each->os_index < CPU_SETSIZE && CPU_ISSET(each->os_index, &allowed))
      threads.push_back(each);
  std::ranges::sort(threads, {}, [](hwloc_obj_t each) {
    return std::pair(each->parent->type == HWLOC_OBJ_CORE ? each->sibling_rank : 0,
                     each->logical_index);
  });
  std::vector<std::uint32_t> cores(threads.size());
  std::ranges::transform(threads, cores.begin(), &hwloc_obj::os_index);
  return cores;
}

std::vector<std::uint32_t> physicalCoresOf(hwloc_topology_t topology,
                                           const std::vector<std::uint32_t>& threads) {
  std::vector<std::uint32_t> cores;
  for (const std::uint32_t thread : threads) {
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(
        topology, HWLOC_OBJ_CORE, hwloc_get_pu_obj_by_os_index(topology, thread));
    // A core's own number repeats in each package, so it goes by its first thread.
    cores.push_back(core ? hwloc_bitmap_first(core->complete_cpuset) : thread);
  }
  return cores;
}

/// The folders of this process's control group and of those above it, in version 2 and in version
/// 1's hierarchy of that controller.
std::vector<fs::path> controlGroups(std::string_view controller) {
  std::vector<fs::path> folders;
  const std::string groups = tryReadFile("/proc/self/cgroup").value_or("");
  for (const std::string_view line : split(groups, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() != 3 ||
        (!fields[1].empty() && std::ranges::count(split(fields[1], ','), controller) == 0))
      continue;
    for (fs::path group = fs::path(fields[2]).relative_path();; group = group.parent_path()) {
      folders.push_back(fs::path("/sys/fs/cgroup") / fields[1] / group);
      if (group.empty())
        break;
    }
  }
  return folders;
}

double availableMemory(const model::Machine& machine) {
  const auto kibibytes = numberIn("/proc/meminfo", "MemAvailable:");
  double bytes = kibibytes ? *kibibytes * 1024 : static_cast<double>(machine.memoryBytes);
  for (const fs::path& group : controlGroups("memory"))
    for (const char* limit : {"memory.max", "memory.limit_in_bytes"})
      bytes = std::min(bytes, numberIn(group / limit).value_or(bytes));
  return bytes;
}

/// Rounded down, since samples that are throttled measure the quota.
std::uint32_t coreQuota() {
  std::uint32_t least = 0;
  const auto note = [&](std::optional<double> quota, std::optional<double> period) {
    if (quota > 0 && period > 0) {
      const auto cores = static_cast<std::uint32_t>(std::clamp(*quota / *period, 1.0, 1e6));
      least = least == 0 ? cores : std::min(least, cores);
    }
  };
  for (const fs::path& group : controlGroups("cpu")) {
    note(numberIn(group / "cpu.max"), numberIn(group / "cpu.max", " "));
    note(numberIn(group / "cpu.cfs_quota_us"), numberIn(group / "cpu.cfs_period_us"));
  }
  return least;
}

} // namespace

std::uint32_t NodeShare::coreOf(std::uint32_t thread) const {
  const auto index = static_cast<std::size_t>(std::ranges::find(cores, thread) - cores.begin());
  return index < physicalCores.size() ? physicalCores[index] : thread;
}

std::size_t NodeShare::coreCount() const {
  return physicalCores.empty() || cores.empty()
             ? cores.size()
             : std::set(physicalCores.begin(), physicalCores.end()).size();
}

NodeShare surveyNode() {
  const Topology topology = loadTopology();
  const model::Machine machine = describeMachine(topology.get());
  const std::vector<std::uint32_t> cores = usableCores(topology.get());
  std::set<std::string> installed;
  for (const Instrument& instrument : instruments())
    if (findProgram(instrument.program))
      installed.insert(instrument.name);
  return {.machine = machine,
          .cores = cores,
          .physicalCores = physicalCoresOf(topology.get(), cores),
          .coreQuota = coreQuota(),
          .memoryBytes = availableMemory(machine),
          .instruments = installed};
}

std::string hostName() {
  utsname system{};
  ::uname(&system);
  return system.nodename;
}

void pinThread(const std::vector<std::uint32_t>& cores) {
  cpu_set_t set{};
  for (const std::uint32_t core : cores)
    CPU_SET(core, &set);
  if (::sched_setaffinity(0, sizeof set, &set) != 0)
    throwErrno(fmt::format("cannot bind to cores {}", fmt::join(cores, ",")));
}

} // namespace irfarm::measure
