#include "harness/readers/google_benchmark_report.h"

#include "harness/base/support/text.h"

#include <algorithm>
#include <map>
#include <set>

namespace irfarm::readers {
namespace {

bool endsWithAny(std::string_view text, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view end) { return text.ends_with(end); });
}

} // namespace

bool isAggregate(const JsonValue& row) {
  if (const std::optional<std::string> type = row["run_type"].text())
    return *type == "aggregate";
  // Early versions mark an aggregate by its name alone.
  return endsWithAny(row["name"].name(), {"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"});
}

double secondsPerUnit(const JsonValue& unit) {
  static const std::map<std::string, double> units{
      {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto found = units.find(unit.text().value_or("ns"));
  if (found == units.end())
    unit.reject("ns, us, ms or s");
  return found->second;
}

bool choseWall(std::string_view name) {
  return std::ranges::any_of(split(name, '/'), [](std::string_view part) {
    return part == "real_time" || part == "manual_time";
  });
}

bool isUserCounter(const std::string& key) {
  static const std::set<std::string> ownKeys{"family_index", "per_family_instance_index",
                                             "repetitions",  "repetition_index",
                                             "threads",      "iterations",
                                             "real_time",    "cpu_time",
                                             "complexity_n"};
  return !ownKeys.contains(key);
}

std::string counterUnit(const std::string& key) {
  return key == "bytes_per_second" ? "bytes/s" : key == "items_per_second" ? "items/s" : "";
}

bool isRate(std::string name) {
  name = lowerCase(name);
  const auto hasAny = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(
        words, [&](std::string_view word) { return name.find(word) != std::string::npos; });
  };
  if (hasAny({"invrate", "inv_rate", "miss", "error", "fail"}))
    return false;
  return hasAny({"per_sec", "persec", "throughput", "bandwidth"}) ||
         endsWithAny(name, {"/s", "/sec", "/second", "rate", "flops"});
}

} // namespace irfarm::readers
