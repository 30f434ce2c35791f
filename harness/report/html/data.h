#pragma once

// What the data of all pages shares.

#include "harness/base/stats/estimate.h"
#include "harness/model/run.h"

#include <nlohmann/json.hpp>
#include <optional>

namespace irfarm::html {

using Json = nlohmann::ordered_json;

/// A whole number as it is, and any other to five digits. What was not measured is null.
Json compact(double value);

/// The estimate, and the ends of its ordinary interval, which are null if it has none.
Json estimateOf(const std::optional<stats::Estimate>& estimate);

/// JSON that is safe inside a script element, with every string made `legible`.
std::string scriptText(Json json);

/// What each rank did over time, or null if the run did not record that.
Json timelineOf(const model::Run& run);

} // namespace irfarm::html
