#pragma once

#include "harness/define/plan/plan.h"
#include "harness/lab/farm/backlog.h"
#include "harness/lab/farm/resources.h"

#include <list>

namespace irfarm::farm {

/// Throws InputError if no rank has the cores and GPUs for some workload.
void requireRoom(const plan::Experiment& experiment, const Resources& resources);

/// Decides which rank does what, and keeps the leases. It neither communicates nor reads a clock:
/// times are seconds from any origin.
class Dispatcher {
public:
  struct Assignment {
    std::uint32_t rank;
    measure::Task task;
  };

  /// `evidence` is of a run of `plan`.
  Dispatcher(const plan::Experiment& experiment, const judge::Evidence& evidence,
             Resources resources);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  /// Work for as many idle ranks as can start now, the longest idle first.
  std::vector<Assignment> assign(double now);

  /// The rank has answered, and the evidence holds the samples. `pairs` took `seconds`.
  void complete(std::uint32_t rank, std::size_t pairs, double seconds);

  /// Gives others the rank's work, and it no more.
  void lose(std::uint32_t rank);

  /// Gives others the work of ranks that have outstayed every time limit in it, and returns those
  /// ranks. Rank 0 is this process, and has no lease.
  std::vector<std::uint32_t> expireLeases(double now);

  std::size_t idleCount() const { return idle.size(); }
  bool isDone() const { return backlog.isDone(); }
  /// Work remains, but only for ranks that have gone silent.
  bool isStuck() const { return !isDone() && leases.empty(); }
  /// Its time is for the whole farm.
  Backlog::Remaining remaining() const;

private:
  struct Lease {
    measure::Task task;
    Grant grant;
    double expires;
  };

  double memoryOf(model::Track track, model::Mode mode) const;
  double leaseSeconds(const measure::Task& task) const;
  void noteNewSamples();
  void endLease(std::uint32_t rank, std::optional<double> secondsPerPair);

  const plan::Experiment& experiment;
  const model::Run& run;
  Resources resources;
  std::map<std::uint32_t, double> peakMemory; ///< Of a sample of each case.
  std::size_t samplesNoted = 0;
  std::uint64_t lastId = 0;
  Backlog backlog;
  std::list<std::uint32_t> idle;
  std::map<std::uint32_t, Lease> leases;
  std::vector<std::optional<Backlog::Shard>> held; ///< The input that each rank made last.
  std::vector<std::size_t> binariesTold;      ///< How many of the run's each rank has been told of.
  std::optional<std::uint32_t> exclusiveRank; ///< The one with an exclusive task.
};

} // namespace irfarm::farm
