#pragma once

// Any type with fields as JSON, for the journal and the state of nights.

#include "harness/model/fields.h"

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace irfarm::model {

using Json = nlohmann::json;

template <class T>
inline constexpr bool isVector = false;
template <class T>
inline constexpr bool isVector<std::vector<T>> = true;

template <class T>
Json encode(const T& value) {
  if constexpr (std::is_same_v<T, Reading>) {
    Json json = encode(*value.series);
    json["value"] = value.value;
    return json;
  } else if constexpr (HasFields<T>) {
    Json json = Json::object();
    forEachField<T>([&](const auto& each) { json[each.name] = encode(each.in(value)); });
    if constexpr (std::is_same_v<T, Sample>) {
      json["readings"] = encode(value.readings);
      if (value.hasFailure())
        json["failure"] = encode(value.failure);
    }
    return json;
  } else if constexpr (HasNames<T>) {
    return nameOf(value);
  } else if constexpr (isVector<T>) {
    Json json = Json::array();
    for (const auto& item : value)
      json.push_back(encode(item));
    return json;
  } else {
    return value;
  }
}

/// Throws std::exception when a field is missing or has another type.
template <class T>
T decode(const Json& json) {
  if constexpr (std::is_same_v<T, Reading>) {
    return {intern(decode<Series>(json)), json.at("value").get<double>()};
  } else if constexpr (HasFields<T>) {
    T value;
    forEachField<T>([&]<class Each>(const Each& each) {
      if (!each.mayBeAbsent || json.contains(each.name))
        each.in(value) = decode<typename Each::Type>(json.at(each.name));
    });
    if constexpr (std::is_same_v<T, Sample>) {
      value.readings = decode<std::vector<Reading>>(json.at("readings"));
      if (value.status != Status::Ok || json.contains("failure"))
        value.failure = decode<Failure>(json.at("failure"));
    }
    return value;
  } else if constexpr (HasNames<T>) {
    return fromName<T>(json.get<std::string>());
  } else if constexpr (isVector<T>) {
    T items;
    for (const Json& item : json)
      items.push_back(decode<typename T::value_type>(item));
    return items;
  } else if constexpr (std::is_same_v<T, double>) {
    return json.is_null() ? absent : json.get<double>();
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    // The library would cast any number, whether or not it fits.
    if (!json.is_number_integer() || json != json.get<T>())
      throw std::runtime_error("a whole number is malformed or out of range");
    return json.get<T>();
  } else {
    return json.get<T>();
  }
}

/// One line. NaN becomes null, and a byte that is not UTF-8 becomes U+FFFD.
inline std::string toText(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace irfarm::model
