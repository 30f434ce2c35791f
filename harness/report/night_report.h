#pragma once

#include "harness/inquire/nightly/night.h"
#include "harness/report/terminal.h"

namespace irfarm::report {

/// What the control says of the night's noise: a sentence, and then any false changes.
std::vector<std::string> controlTexts(const nightly::Control& control);
/// Why it stopped, its own notes, and what was acknowledged.
std::vector<std::string> notesOf(const nightly::Night& night);
/// The one sentence that stands for an anchor without creep. Nothing for any other check.
std::string quietAnchorText(const nightly::Check& check);
/// The verdict's name, or "baseline".
std::string nightVerdict(const nightly::Night& night);
/// One line, fit for the subject of a mail.
std::string nightSummary(const nightly::Night& night);
std::string nightText(const nightly::Night& night, Style style);
std::string nightJson(const nightly::Night& night);

} // namespace irfarm::report
