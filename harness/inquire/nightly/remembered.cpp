#include "harness/inquire/nightly/remembered.h"

#include <fmt/format.h>

namespace irfarm::nightly {

void RememberingGraph::add(const std::vector<Remembered>& commits) {
  for (const Remembered& each : commits)
    remembered.emplace(each.commit.hash, each);
}

void RememberingGraph::remember(State& state) const {
  constexpr int farthest = 256;
  state.commits.clear();
  for (const std::string& hash : commitsIn(state)) {
    if (const auto known = remembered.find(hash); known != remembered.end()) {
      state.commits.push_back(known->second);
    } else if (const std::optional<git::Commit>& commit = findActual(hash)) {
      Remembered& added = state.commits.emplace_back(Remembered{*commit});
      for (int back = 1; back <= farthest; back *= 4)
        if (const auto ancestor = actual.find(fmt::format("{}~{}", hash, back)))
          added.ancestors.push_back(ancestor->hash);
    }
  }
}

bool RememberingGraph::isConnected(const std::string& commit, const std::string& head) const {
  return mergeBase(commit, head).has_value();
}

const std::optional<git::Commit>& RememberingGraph::findActual(const std::string& name) const {
  const auto known = found.find(name);
  return known != found.end() ? known->second : found[name] = actual.find(name);
}

std::string RememberingGraph::standIn(const std::string& hash) const {
  if (findActual(hash))
    return hash;
  if (const auto known = remembered.find(hash); known != remembered.end())
    for (const std::string& ancestor : known->second.ancestors)
      if (findActual(ancestor))
        return ancestor;
  return "";
}

std::optional<git::Commit> RememberingGraph::find(const std::string& name) const {
  const auto known = remembered.find(name);
  return findActual(name) || known == remembered.end() ? findActual(name) : known->second.commit;
}

std::vector<git::Commit> RememberingGraph::between(const std::string& first,
                                                   const std::string& last) const {
  const std::string start = standIn(first);
  const std::string end = standIn(last);
  std::vector<git::Commit> range;
  if (!start.empty() && !end.empty())
    range = actual.between(start, end);
  if (std::optional<git::Commit> lost = end == last || first == last ? std::nullopt : find(last)) {
    lost->parents = {end};
    range.push_back(*lost);
  }
  return range;
}

bool RememberingGraph::isAncestor(const std::string& older, const std::string& newer) const {
  const std::optional<git::Commit> common = mergeBase(older, newer);
  return common && common->hash == older;
}

std::optional<git::Commit> RememberingGraph::mergeBase(const std::string& left,
                                                       const std::string& right) const {
  if (left == right)
    return find(left);
  const auto [known, isNew] = mergeBases.try_emplace({standIn(left), standIn(right)});
  if (const auto& [one, other] = known->first; isNew && !one.empty() && !other.empty())
    known->second = actual.mergeBase(one, other);
  return known->second;
}

} // namespace irfarm::nightly
