#include "harness/store/exchange/imported.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::exchange {

Value SeriesTable::valueOf(const model::Series& series, double value) {
  if (++count > limits::values)
    throw InputError(fmt::format("the file has more than {} values; split it", limits::values));
  if (!std::isfinite(value))
    throw InputError("the value is too large");
  const auto [place, isNew] = numbers.try_emplace(series, all.size());
  if (isNew) {
    checkedName(series.phase);
    checkedName(series.unit);
    all.push_back(series);
  }
  return {place->second, value};
}

std::string checkedName(std::string_view name) {
  if (name.size() > limits::nameBytes)
    throw InputError(
        fmt::format("the name {} is longer than {} bytes", cited(name), limits::nameBytes));
  return validUtf8(name);
}

} // namespace irfarm::exchange
