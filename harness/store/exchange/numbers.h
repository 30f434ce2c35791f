#pragma once

#include "harness/store/exchange/imported.h"

#include <array>

namespace irfarm::exchange {

/// A cell that starts with a number, read in both ways.
struct Number {
  std::array<std::optional<double>, 2> readings; ///< For each DecimalMark, if it allows the cell.
  std::string_view unit;                         ///< What follows it.

  const std::optional<double>& with(DecimalMark mark) const {
    return readings[static_cast<std::size_t>(mark)];
  }
  /// As "1,234" is.
  bool isAmbiguous() const { return readings[0] && readings[1] && *readings[0] != *readings[1]; }
};

Number readNumber(std::string_view cell);

/// Whether the cell is empty, or a way to write that there is no value.
bool isBlank(std::string_view cell);

/// One that may have its digits in groups. Throws InputError.
std::uint64_t readWholeNumber(std::string_view cell);

} // namespace irfarm::exchange
