#include "harness/inquire/bisect/suspects.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_map>

namespace irfarm::bisect {

Suspects::Suspects(std::span<const git::Commit> range)
    : range(range), parents(range.size()), states(range.size(), State::Open),
      bad(range.size() - 1) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t index = 0; index < range.size(); ++index) {
    for (const std::string& parent : range[index].parents)
      if (const auto found = places.find(parent); found != places.end())
        parents[index].push_back(found->second);
    places[range[index].hash] = index;
  }
}

std::vector<std::size_t> Suspects::within(std::size_t commit) const {
  std::vector<bool> isSeen(commit);
  std::vector<std::size_t> found{commit};
  for (std::size_t next = 0; next < found.size(); ++next)
    for (const std::size_t parent : parents[found[next]])
      if (states[parent] != State::Cleared && !isSeen[parent]) {
        isSeen[parent] = true;
        found.push_back(parent);
      }
  return found;
}

void Suspects::mark(const std::map<std::string, Mark>& marks) {
  for (std::size_t index = 0; index < bad; ++index) {
    const auto mark = marks.find(range[index].hash);
    if (mark == marks.end() || states[index] == State::Cleared)
      continue;
    if (mark->second == Mark::Skipped) {
      states[index] = State::Skipped;
    } else if (mark->second == Mark::Good) {
      for (const std::size_t each : within(index))
        states[each] = State::Cleared;
    } else {
      std::vector<State> narrowed(range.size(), State::Cleared);
      for (const std::size_t each : within(index))
        narrowed[each] = states[each];
      states = std::move(narrowed);
      bad = index;
    }
  }
}

std::vector<std::size_t> Suspects::weights() const {
  std::vector<std::size_t> counts(range.size());
  for (std::size_t index = 0; index <= bad; ++index) {
    const std::vector<std::size_t>& own = parents[index];
    if (states[index] != State::Cleared)
      counts[index] = own.size() == 1 ? counts[own.front()] + 1 : within(index).size();
  }
  return counts;
}

std::vector<git::Commit> Suspects::choose(std::size_t count) const {
  const std::vector<std::size_t> weight = weights();
  const auto total = static_cast<double>(weight[bad]);
  std::vector<std::size_t> open;
  std::vector<double> skipped;
  for (std::size_t index = 0; index < bad; ++index)
    if (states[index] == State::Open)
      open.push_back(index);
    else if (states[index] == State::Skipped)
      skipped.push_back(static_cast<double>(weight[index]));

  // A broken build usually stays broken for several commits, so each further failure doubles the
  // distance kept from those that failed.
  const double distance = std::min(std::exp2(static_cast<double>(skipped.size()) - 1), total / 4);
  std::vector<git::Commit> chosen;
  count = std::min(count, open.size());
  for (std::size_t part = 1; part <= count; ++part) {
    const double aim = total * static_cast<double>(part) / static_cast<double>(count + 1);
    const auto best = std::ranges::min_element(open, {}, [&](std::size_t index) {
      const auto own = static_cast<double>(weight[index]);
      return std::pair(std::ranges::any_of(
                           skipped, [&](double each) { return std::abs(each - own) < distance; }),
                       std::abs(own - aim));
    });
    chosen.push_back(range[*best]);
    open.erase(best);
  }
  return chosen;
}

std::vector<git::Commit> Suspects::remaining() const {
  std::vector<git::Commit> commits;
  for (std::size_t index = 0; index <= bad; ++index)
    if (states[index] != State::Cleared)
      commits.push_back(range[index]);
  return commits;
}

std::vector<git::Commit> firstParentsIn(std::span<const git::Commit> range) {
  std::vector<git::Commit> line;
  for (const git::Commit& each : std::views::reverse(range))
    if (line.empty() || (!line.back().parents.empty() && each.hash == line.back().parents.front()))
      line.push_back(each);
  std::ranges::reverse(line);
  return line;
}

} // namespace irfarm::bisect
