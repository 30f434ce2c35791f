#pragma once

#include <cstdint>
#include <string_view>

namespace irfarm {

// Each throws InputError with the text and an example of the right form.
double parseDuration(std::string_view text);     ///< "120s", "1h 30m" as seconds.
std::uint64_t parseBytes(std::string_view text); ///< "8GiB", "8 GB".
double parsePercent(std::string_view text);      ///< "2 %" as 0.02.

// Each takes a unit in lower case, and gives 0 for an unknown one.
double secondsIn(std::string_view unit);
double bytesIn(std::string_view unit);

} // namespace irfarm
