#include "harness/model/run.h"

#include "harness/base/support/text.h"

#include <algorithm>
#include <chrono>
#include <fnmatch.h>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>

namespace irfarm::model {

const Series* intern(const Series& series) {
  static std::mutex mutex;
  static std::set<Series> pool;
  const std::scoped_lock lock(mutex);
  return &*pool.insert(series).first;
}

std::vector<Step> stepsOf(const Workload& workload) {
  if (!workload.hasCompileStep)
    return {Step::Command};
  if (workload.hasRunStep)
    return {Step::Compile, Step::Run};
  return {Step::Compile};
}

std::vector<std::uint32_t> headsOf(const Run& run) {
  const auto built =
      static_cast<std::uint32_t>(std::ranges::count_if(run.subjects, &Subject::isBuilt));
  std::vector<std::uint32_t> heads;
  // Only `irfarm run` measures a subject alone when the others did not build.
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
  return item.startup ? run.workloadOf(item).name + " start-up" : run.keyOf(item).label();
}

bool CaseKey::matches(const std::string& glob) const {
  const auto fits = [&](const std::string& text) {
    return text == glob || ::fnmatch(glob.c_str(), text.c_str(), 0) == 0;
  };
  if (glob.empty() || (!workload.empty() && fits(workload)))
    return true;
  return !isSum() && (fits(name()) ||
                      (!file.empty() && (fits(file) || fits(file.substr(file.rfind('/') + 1)))));
}

bool CaseKey::matches(const std::vector<std::string>& globs) const {
  return globs.empty() ||
         std::ranges::any_of(globs, [&](const std::string& glob) { return matches(glob); });
}

std::string totalPhase(Step step) { return step == Step::Run ? "run-total" : "total"; }

bool isTotalPhase(std::string_view phase) { return phase == "total" || phase == "run-total"; }

std::string Machine::describe() const {
  return cores == 0 ? cpu
                    : cpu + " with " + countOf(cores, "core") + (gpu.empty() ? "" : " and " + gpu);
}

void Profiles::add(const Profiles& more) {
  constexpr std::size_t mostStacks = 1'000'000;
  std::map<std::pair<std::string, FunctionKind>, std::uint32_t> functionPlaces;
  for (const Function& function : functions)
    functionPlaces.emplace(std::pair(function.name, function.kind), functionPlaces.size());
  std::vector<std::uint32_t> functionOf;
  for (const Function& function : more.functions) {
    const auto [place, isNew] =
        functionPlaces.try_emplace({function.name, function.kind}, functions.size());
    if (isNew)
      functions.push_back(function);
    functionOf.push_back(place->second);
  }

  stacks.resize(std::max<std::size_t>(stacks.size(), 1));
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> stackPlaces;
  for (std::uint32_t index = 1; index < stacks.size(); ++index)
    stackPlaces[{stacks[index].caller, stacks[index].function}] = index;
  std::vector<std::uint32_t> stackOf(more.stacks.size());
  for (std::size_t index = 1; index < more.stacks.size(); ++index) {
    const Stack stack{stackOf[more.stacks[index].caller], functionOf[more.stacks[index].function]};
    const bool hasRoom = stacks.size() < mostStacks;
    const auto [place, isNew] = stackPlaces.try_emplace({stack.caller, stack.function},
                                                        hasRoom ? stacks.size() : stack.caller);
    if (isNew && hasRoom)
      stacks.push_back(stack);
    stackOf[index] = place->second;
  }
  for (StackCount count : more.counts) {
    count.stack = stackOf[count.stack];
    counts.push_back(count);
  }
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
  const auto& [functions, stacks, counts] = run.profiles;
  for (std::size_t index = 1; index < stacks.size(); ++index)
    require(stacks[index].caller < index && stacks[index].function < functions.size(),
            "a stack has no caller or function");
  for (const StackCount& count : counts)
    require(count.stack < stacks.size(), "a count has no stack");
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

} // namespace irfarm::model
