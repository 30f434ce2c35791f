#pragma once

#include "harness/nightly/night.h"

namespace irfarm::report {

/// What the control says of the night's noise.
std::string controlText(const nightly::Control& control);
/// The verdict's name, or "baseline".
std::string nightVerdict(const nightly::Night& night);
/// One line, fit for the subject of a mail.
std::string nightSummary(const nightly::Night& night);
std::string nightText(const nightly::Night& night);
std::string nightJson(const nightly::Night& night);

} // namespace irfarm::report
