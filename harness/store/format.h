#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace irfarm::store {

/// Of the HDF5 layout and of the journal. Every later version must still read each earlier one.
inline constexpr std::uint64_t formatVersion = 2;

/// A sound file that a later irfarm wrote.
class NewerFormat : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

inline void requireKnownFormat(std::uint64_t version) {
  if (version > formatVersion)
    throw NewerFormat("it has the newer format " + std::to_string(version) +
                      ", and this irfarm reads up to " + std::to_string(formatVersion));
}

/// How much of a run to read, at least.
enum class Extent {
  Outline, ///< Its header without the suite's text, its subjects and its machines.
  Plan,    ///< All but its samples.
  Whole,
};

} // namespace irfarm::store
