#include "harness/report/wording.h"

#include "harness/support/text.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::report {

std::string seriesText(const record::Series& series) {
  return series.metric == "counter" ? series.phase : series.phase + " " + series.metric;
}

std::string valueText(const record::Series& series, double value) {
  if (std::isnan(value))
    return "";
  if (series.unit == "s")
    return formatSeconds(value);
  if (series.unit == "B" || series.unit == "bytes")
    return formatBytes(value);
  const bool isWhole = std::abs(value) < 1e9 && value == std::round(value);
  return isWhole ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

std::string changeText(double logRatio) {
  const double ratio = std::exp(logRatio);
  if (ratio >= 2)
    return ratio < 100 || ratio >= 1e6 ? fmt::format("{:.3g}×", ratio)
                                       : fmt::format("{:.0f}×", ratio);
  return fmt::format("{:+.1f}%", 100 * (ratio - 1));
}

} // namespace irfarm::report
