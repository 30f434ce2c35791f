#include "compiler/phase/options.h"

#include <algorithm>
#include <charconv>

namespace irfarm::compiler {
namespace {

std::string checkResource(std::string_view name) {
  if (std::ranges::find(resourceNames, name) != resourceNames.end())
    return "";
  std::string problem = "unknown resource '" + std::string(name) + "'; use one of";
  for (std::string_view known : resourceNames)
    problem.append(known == resourceNames.front() ? " " : ", ").append(known);
  return problem;
}

} // namespace

unsigned ScheduleOptions::limitOf(std::string_view resource) const {
  auto given = overlapLimits.find(std::string(resource));
  return given == overlapLimits.end() ? 1 : given->second;
}

std::string ScheduleOptions::addOverlapLimit(std::string_view assignment) {
  std::size_t split = assignment.find('=');
  if (split == std::string_view::npos)
    return "'" + std::string(assignment) + "' is not of the form RESOURCE=N";
  std::string resource(assignment.substr(0, split));
  if (std::string problem = checkResource(resource); !problem.empty())
    return problem;
  std::string digits(assignment.substr(split + 1));
  unsigned limit = 0;
  auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), limit);
  if (error != std::errc() || end != digits.data() + digits.size() || limit == 0 ||
      limit > maxOverlap)
    return "the overlap limit of " + resource + " is '" + digits + "', and must be from 1 to " +
           std::to_string(maxOverlap);
  overlapLimits[resource] = limit;
  return "";
}

std::string ScheduleOptions::addSharedBandwidth(std::string_view resource) {
  std::string problem = checkResource(resource);
  if (problem.empty())
    sharedBandwidth.emplace(resource);
  return problem;
}

} // namespace irfarm::compiler
