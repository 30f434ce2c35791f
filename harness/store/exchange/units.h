#pragma once

#include "harness/model/run.h"

#include <string_view>

namespace irfarm::exchange {

/// A series in irfarm's own unit, and how a file's values get there.
struct Measure {
  model::Series series;
  double times = 1;
  double over = 1; ///< Apart from `times`, as 1e-9 has no exact double and 1e9 has.

  double convert(double value) const { return value * times / over; }
};

/// What a row's cells mean; any may be empty. Throws InputError if the unit does not fit the
/// metric.
Measure measureOf(std::string_view phase, std::string_view metric, std::string_view unit);

} // namespace irfarm::exchange
