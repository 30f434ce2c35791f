#pragma once

#include <cstdint>

namespace irfarm {

/// SplitMix64. The standard library's distributions differ between implementations, and a seed must
/// give the same bytes on every machine.
class Random {
public:
  explicit Random(std::uint64_t seed) : state(seed) {}

  std::uint64_t next() {
    std::uint64_t mixed = state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  /// In [0, bound), for a bound above 0 and far below 2^64.
  std::uint64_t below(std::uint64_t bound) { return next() % bound; }

  /// In [0, 1).
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  /// An independent stream, the same for the same state and label.
  Random fork(std::uint64_t label) const {
    return Random(Random(Random(state).next() ^ label).next());
  }

private:
  std::uint64_t state;
};

} // namespace irfarm
