#include "harness/record/record.h"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <set>
#include <stdexcept>

namespace irfarm::record {

const Series* intern(const Series& series) {
  static std::mutex mutex;
  static std::set<Series> pool;
  const std::scoped_lock lock(mutex);
  return &*pool.insert(series).first;
}

std::vector<Step> stepsOf(const Workload& workload) {
  if (!workload.bundled)
    return {Step::Command};
  if (workload.executes)
    return {Step::Compile, Step::Run};
  return {Step::Compile};
}

std::vector<std::uint32_t> headsOf(const Run& run) {
  const auto built =
      static_cast<std::uint32_t>(std::ranges::count_if(run.subjects, &Subject::isBuilt));
  std::vector<std::uint32_t> heads;
  // A run that was made for one pair has no use for half of it.
  if (built == 1 && run.subjects.size() > 1 && run.header.purpose != Purpose::Run)
    return heads;
  for (std::uint32_t head = built > 1 ? 1 : 0; head < built; ++head)
    heads.push_back(head);
  return heads;
}

std::vector<Track> tracksOf(const Run& run) {
  const std::vector<std::uint32_t> heads = headsOf(run);
  std::vector<Track> tracks;
  for (std::uint32_t index = 0; index < run.cases.size(); ++index)
    for (const Step step : stepsOf(run.workloadOf(run.cases[index])))
      for (const std::uint32_t head : heads)
        tracks.push_back({index, step, head});
  return tracks;
}

std::string caseLabel(const Run& run, const Case& item) {
  const std::string& name = run.workloadOf(item).name;
  if (item.startup)
    return name + " start-up";
  const std::string part = item.size > 0 ? std::to_string(item.size) : item.file;
  return part.empty() ? name : name + " " + part;
}

void checkIndices(const Run& run) {
  const auto require = [](bool holds, const char* fault) {
    if (!holds)
      throw std::runtime_error(fault);
  };
  require(!run.subjects.empty(), "it has no subjects");
  for (const Binary& binary : run.binaries)
    require(binary.subject < run.subjects.size(), "a binary has no subject");
  for (const Case& item : run.cases)
    require(item.workload < run.workloads.size() && item.shards > 0, "a case has no workload");
  for (const Sample& sample : run.samples) {
    require(sample.caseIndex < run.cases.size(), "a sample has no case");
    require(sample.shard < run.cases[sample.caseIndex].shards, "a sample has no shard");
    require(sample.head < run.subjects.size() &&
                (sample.subject == 0 || sample.subject == sample.head),
            "a sample has no subject");
  }
}

double secondsSince1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

} // namespace irfarm::record
