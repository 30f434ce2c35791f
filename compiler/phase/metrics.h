#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace irfarm::compiler {

/// What `--metrics` reports. Not thread-safe.
class Metrics {
public:
  /// Runs `work` and records its wall time and the CPU time of all threads.
  void timePhase(std::string_view name, const std::function<void()>& work);

  /// Records an exact counter.
  void count(std::string_view name, std::int64_t value, std::string_view unit,
             bool lowerIsBetter = true);

  std::string toJson() const;

private:
  struct Phase {
    std::string name;
    double cpuSeconds;
    double wallSeconds;
  };
  struct Counter {
    std::string name;
    std::int64_t value;
    std::string unit;
    bool lowerIsBetter;
  };

  std::vector<Phase> phases;
  std::vector<Counter> counters;
};

} // namespace irfarm::compiler
