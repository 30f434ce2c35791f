#pragma once

#include "harness/measure/workbench.h"

#include <list>

namespace irfarm::measure {

/// What a subject makes once, untimed, for many of a rank's samples.
class Groundwork {
public:
  Groundwork(const plan::Plan& plan, Workbench& bench) : plan(plan), bench(bench) {}

  /// Sets `job.header` if the case has a precompiled header, and has the subject make its own.
  std::optional<Setback> precompile(plan::Job& job, Workbench::Lane& lane, const Task& task);

  /// Has ptxas count the registers of a Compile step's kernels.
  std::optional<Setback> assemble(const plan::Job& job, Workbench::Lane& lane, const Task& task);
  /// Adds the counters that `assemble` found and `sample` lacks.
  void addCounters(record::Sample& sample) const;

private:
  struct Header {
    Header(std::string key, const fs::path& scratch) : key(std::move(key)), folder(scratch) {}

    std::string key; ///< Equal for files that can use the same one.
    TempFolder folder;
  };

  const plan::Plan& plan;
  Workbench& bench;
  std::list<Header> headers; ///< The latest first.
  /// By case, shard and subject.
  std::map<std::array<std::uint32_t, 3>, std::vector<record::Reading>> counters;
};

} // namespace irfarm::measure
