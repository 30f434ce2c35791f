#pragma once

#include <cstddef>

/// docs/limits.md states them.
namespace irfarm::suite::limits {

inline constexpr std::size_t bytes = 16 << 20;
inline constexpr std::size_t compileCommandsBytes = 256 << 20;
/// Every workload is checked, and planned, for each of them.
inline constexpr std::size_t subjects = 1000;
/// A run's file pads each name to the longest in its column.
inline constexpr std::size_t nameBytes = 4096;
/// As many as irfarm-run takes.
inline constexpr std::size_t replicas = 256;

/// That one part of a pattern reaches.
inline constexpr std::size_t paths = 1'000'000;
/// Once its variables are replaced. Linux starts none over 6 MiB.
inline constexpr std::size_t commandBytes = 8 << 20;

/// The TOML parser limits the depth of values, but recurses over the parts of a dotted key too.
inline constexpr std::size_t dotsOnLine = 5000;
/// It searches a list of them for each one.
inline constexpr std::size_t tables = 100'000;
/// Each may search many names for the nearest.
inline constexpr std::size_t problems = 200;

} // namespace irfarm::suite::limits
