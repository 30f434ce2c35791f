#pragma once

// Reports as one self-contained HTML file each. The verdict and the findings are plain markup, and
// a script draws the rest from data in the page.

#include "harness/inquire/history/history.h"
#include "harness/inquire/hunt/hunt.h"
#include "harness/inquire/nightly/night.h"

namespace irfarm::html {

std::string comparisonPage(const judge::Comparison& comparison,
                           const std::array<judge::MeasuredSubject, 2>& sides);

/// `store` has the runs of the night's checks.
std::string nightPage(const nightly::Night& night, const store::Store& store,
                      const git::Repository& repository);

std::string historyPage(const history::History& history);

/// `store` is for the commands that it shows.
std::string huntPage(const hunt::Hunt& hunt, const std::string& store);

} // namespace irfarm::html
