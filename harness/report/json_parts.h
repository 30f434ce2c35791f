#pragma once

// The pieces that JSON reports share. NaN and the infinities are written as null.

#include "harness/inquire/bisect/result.h"

#include <nlohmann/json.hpp>

namespace irfarm::report {

using Json = nlohmann::ordered_json;

inline Json orNull(const std::string& text) { return text.empty() ? Json() : Json(text); }
inline Json orNull(std::optional<double> value) { return value ? Json(*value) : Json(); }

template <class Items, class Convert>
Json listOf(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items)
    list.push_back(convert(item));
  return list;
}

/// Null if there is no estimate, or for the interval if it has no bounds.
Json ratioOf(const std::optional<stats::Estimate>& logRatio);
Json ratioIntervalOf(const std::optional<stats::Estimate>& logRatio);

Json toJson(const judge::Row& row);
Json toJson(const judge::Comparison& comparison);
Json toJson(const bisect::Bisection& bisection);

std::string toText(const Json& json);

} // namespace irfarm::report
