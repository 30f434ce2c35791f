#pragma once

// What the rows of a Google Benchmark report mean. Faults throw InputError.

#include "harness/base/support/json_input.h"

namespace irfarm::readers {

bool isAggregate(const JsonValue& row);
double secondsPerUnit(const JsonValue& unit);
/// Whether the benchmark of that name called UseRealTime or UseManualTime.
bool choseWall(std::string_view name);

/// Whether a number under that key is a counter, and none of the library's own.
bool isUserCounter(const std::string& key);
std::string counterUnit(const std::string& key);
/// The JSON drops a counter's rate flag, so only its name can tell.
bool isRate(std::string name);

} // namespace irfarm::readers
