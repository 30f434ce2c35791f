#pragma once

#include "harness/inquire/bisect/result.h"
#include "harness/report/terminal.h"

namespace irfarm::report {

/// One line, such as "3f2a… slowed verify cpu of cse 4000".
std::string bisectionSummary(const bisect::Bisection& bisection);
/// The other workloads that it regressed, if there are any.
std::string reachText(const bisect::Bisection& bisection);
std::string bisectionText(const bisect::Bisection& bisection, Style style);

std::string inquiryText(const bisect::Inquiry& inquiry, Style style);
std::string inquiryJson(const bisect::Inquiry& inquiry);

} // namespace irfarm::report
