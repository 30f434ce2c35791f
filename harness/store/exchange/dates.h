#pragma once

#include "harness/store/exchange/imported.h"

namespace irfarm::exchange {

/// In seconds since 1970, and in UTC unless it names a zone. Throws InputError, also for one such
/// as 01/02/2024 that needs `order`.
double readDate(std::string_view text, std::optional<DateOrder> order = std::nullopt);

/// The order that a date such as 25/12/2024 proves.
std::optional<DateOrder> orderShownBy(std::string_view text);

/// "2024-12-25T09:30:00Z", or empty if it is absent.
std::string dateText(double seconds);

} // namespace irfarm::exchange
