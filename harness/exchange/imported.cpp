#include "harness/exchange/imported.h"

#include "harness/support/error.h"
#include "harness/support/text.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::exchange {

Value SeriesTable::valueOf(const record::Series& series, double value) {
  if (++count > limits::values)
    throw InputError(fmt::format("the file has more than {} values; split it", limits::values));
  if (!std::isfinite(value))
    throw InputError("the value is too large");
  const auto [place, isNew] = numbers.try_emplace({series.phase, series.metric}, all.size());
  if (isNew) {
    checkedName(series.phase);
    checkedName(series.unit);
    all.push_back(series);
  }
  if (all[place->second] == series)
    return {place->second, value};
  // Workloads may each have their own idea of a name.
  const std::string rest =
      fmt::format("{}\n{}\n{}{}{}", series.metric, checkedName(series.unit), series.higherIsBetter,
                  series.isJudged, static_cast<int>(series.precision));
  const auto [other, isOtherNew] = numbers.try_emplace({series.phase, rest}, all.size());
  if (isOtherNew)
    all.push_back(series);
  return {other->second, value};
}

std::string checkedName(std::string_view name) {
  if (name.size() > limits::nameBytes)
    throw InputError(
        fmt::format("the name {} is longer than {} bytes", cited(name), limits::nameBytes));
  return validUtf8(name);
}

} // namespace irfarm::exchange
