#include "harness/lab/farm/dispatcher.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/variables.h"
#include "harness/lab/measure/instrument.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::farm {

using namespace model;

namespace {

/// For making the input, which has no time limit of its own when the generator is built in.
constexpr double leaseGraceSeconds = 600;

} // namespace

void requireRoom(const plan::Experiment& experiment, const Resources& resources) {
  const std::vector<measure::NodeShare>& ranks = resources.nodeShares();
  for (const Workload& workload : experiment.run.workloads) {
    bool fits = false;
    for (std::uint32_t rank = 0; rank < ranks.size(); ++rank)
      fits |= resources.isPossible(rank, {workload.cores, workload.gpus});
    if (!fits)
      throw InputError(fmt::format(
          "workload '{}' needs {} and {}, which no rank has; rank 0 on {} has {} and {}",
          workload.name, countOf(workload.cores, "core"), countOf(workload.gpus, "GPU"),
          ranks[0].machine.host,
          countOf(resources.mostCores(0), "core") +
              (resources.mostCores(0) < ranks[0].cores.size() ? " within its CPU quota" : ""),
          countOf(ranks[0].gpus.size(), "GPU")));
  }
}

Dispatcher::Dispatcher(const plan::Experiment& experiment, const judge::Evidence& evidence,
                       Resources pool)
    : experiment(experiment), run(evidence.run()), resources(std::move(pool)),
      backlog(evidence,
              {[this](Track track) {
                 return memoryOf(track, Mode::Duet) <= resources.leastMemoryBytes();
               },
               [&experiment](Track track) { return plan::seemsPrivate(experiment, track); },
               resources.severalCores()}),
      held(resources.nodeShares().size()), binariesTold(held.size()) {
  noteNewSamples();
  for (std::uint32_t rank = 0; rank < held.size(); ++rank)
    idle.push_back(rank);
}

double Dispatcher::memoryOf(Track track, Mode mode) const {
  const suite::Procedure& workload = experiment.procedureOf(track.caseIndex);
  const Case& own = run.cases[track.caseIndex];
  double bytes = plan::expectedMemoryBytes(experiment, track.caseIndex);
  // Its own peak, or else that of the nearest smaller size in proportion.
  if (auto known = peakMemory.upper_bound(track.caseIndex); known != peakMemory.begin()) {
    const Case& like = run.cases[(--known)->first];
    if (&like == &own)
      bytes = known->second;
    else if (like.workload == own.workload && like.size > 0 && !like.startup)
      bytes =
          std::min(known->second * static_cast<double>(own.size) / static_cast<double>(like.size),
                   static_cast<double>(workload.measure.memoryLimitBytes));
  }
  return mode == Mode::Duet ? 2 * bytes : bytes;
}

double Dispatcher::leaseSeconds(const measure::Task& task) const {
  const suite::Procedure& workload = experiment.procedureOf(task.track.caseIndex);
  // For each side: a compile, the warm-ups and the samples, each with its preparation and check.
  const double executions = 6.0 * (1 + workload.warmup + task.rounds + measure::mostAttempts);
  const measure::Instrument* instrument =
      measure::instrumentOf(experiment.run.workloadOf(task.track));
  return leaseGraceSeconds +
         executions * workload.measure.timeoutSeconds * (instrument ? instrument->slowdown : 1);
}

std::vector<Dispatcher::Assignment> Dispatcher::assign(double now) {
  std::vector<Assignment> assignments;
  for (auto next = idle.begin(); next != idle.end() && backlog.hasQueued();) {
    const auto place = next++;
    const std::uint32_t rank = *place;
    const measure::NodeShare& has = resources.nodeShares()[rank];
    std::optional<measure::Task> task =
        backlog.peek(held[rank], {resources.mostCores(rank), has.gpus.size(), !exclusiveRank});
    if (!task)
      continue;
    const Backlog::Needs needs = backlog.needsOf(*task);
    // It waits rather than take smaller work, which could keep the large work waiting for ever.
    const std::optional<Grant> grant = resources.acquire(
        rank, {static_cast<std::uint32_t>(needs.cores), static_cast<std::uint32_t>(needs.gpus),
               memoryOf(task->track, task->mode)});
    if (!grant)
      continue;
    if (needs.exclusive)
      exclusiveRank = rank;
    backlog.take(*task);
    task->id = ++lastId;
    task->cores = grant->cores;
    task->gpus = grant->gpus;
    task->runStarted = run.header.started;
    for (std::size_t& told = binariesTold[rank]; told < run.binaries.size(); ++told)
      if (run.binaries[told].role != Role::Read)
        task->programs.push_back(run.binaries[told]);
    held[rank] = {task->track.caseIndex, task->shard};
    leases[rank] = {*task, *grant, now + leaseSeconds(*task)};
    assignments.push_back({rank, *task});
    idle.erase(place);
  }
  return assignments;
}

void Dispatcher::noteNewSamples() {
  for (; samplesNoted < run.samples.size(); ++samplesNoted) {
    const Sample& sample = run.samples[samplesNoted];
    lastId = std::max(lastId, sample.task);
    if (!std::isnan(sample.totals[metrics::memory]))
      peakMemory[sample.caseIndex] =
          std::max(peakMemory[sample.caseIndex], sample.totals[metrics::memory]);
  }
}

void Dispatcher::endLease(std::uint32_t rank, std::optional<double> secondsPerPair) {
  const auto lease = leases.extract(rank);
  resources.release(rank, lease.mapped().grant);
  if (exclusiveRank == rank)
    exclusiveRank.reset();
  backlog.finish(lease.mapped().task, secondsPerPair);
}

void Dispatcher::complete(std::uint32_t rank, std::size_t pairs, double seconds) {
  noteNewSamples();
  if (leases.contains(rank))
    endLease(rank, pairs > 0 && seconds > 0 ? std::optional(seconds / static_cast<double>(pairs))
                                            : std::nullopt);
  idle.push_back(rank);
}

void Dispatcher::lose(std::uint32_t rank) {
  if (leases.contains(rank))
    endLease(rank, std::nullopt);
  idle.remove(rank);
}

std::vector<std::uint32_t> Dispatcher::expireLeases(double now) {
  std::vector<std::uint32_t> silent;
  for (const auto& [rank, lease] : leases)
    if (rank != 0 && lease.expires < now)
      silent.push_back(rank);
  for (const std::uint32_t rank : silent)
    endLease(rank, std::nullopt);
  return silent;
}

Backlog::Remaining Dispatcher::remaining() const {
  Backlog::Remaining remaining = backlog.remaining();
  if (remaining.secondsLeft)
    *remaining.secondsLeft /= static_cast<double>(resources.width());
  return remaining;
}

} // namespace irfarm::farm
