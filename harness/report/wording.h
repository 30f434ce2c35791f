#pragma once

#include "harness/record/record.h"

namespace irfarm::report {

/// "verify cpu", or a counter's name.
std::string seriesText(const record::Series& series);
/// "412 µs", "11.9 MiB" or "5120"; empty for what was not measured.
std::string valueText(const record::Series& series, double value);
/// "+3.1%", or "8.1×".
std::string changeText(double logRatio);

} // namespace irfarm::report
