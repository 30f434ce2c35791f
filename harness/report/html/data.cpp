#include "harness/report/html/data.h"

#include "harness/base/stats/tuning.h"
#include "harness/report/html/markup.h"

#include <cmath>
#include <fmt/format.h>

namespace irfarm::html {
namespace {

void makeLegible(Json& json) {
  if (auto* text = json.get_ptr<std::string*>())
    *text = legible(*text);
  else if (json.is_structured())
    for (Json& child : json)
      makeLegible(child);
}

} // namespace

Json compact(double value) {
  if (!std::isfinite(value))
    return nullptr;
  if (value == std::round(value) && std::abs(value) < 1e15)
    return static_cast<std::int64_t>(value);
  return std::strtod(fmt::format("{:.5g}", value).c_str(), nullptr);
}

Json estimateOf(const std::optional<stats::Estimate>& estimate) {
  if (!estimate || !std::isfinite(estimate->value))
    return nullptr;
  if (std::isinf(estimate->error))
    return Json::array({compact(estimate->value), nullptr, nullptr});
  const auto [low, high] = estimate->interval(stats::tuning::ordinaryLevel);
  return Json::array({compact(estimate->value), compact(low), compact(high)});
}

std::string scriptText(Json json) {
  makeLegible(json);
  std::string text;
  // Without this sign, nothing can end the element or open a comment in it.
  for (const char letter : json.dump())
    if (letter == '<')
      text += "\\u003c";
    else
      text += letter;
  return text;
}

} // namespace irfarm::html
