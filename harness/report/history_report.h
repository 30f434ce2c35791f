#pragma once

#include "harness/history/history.h"

namespace irfarm::report {

/// For a terminal or a log. Without `showAll`, long lists are cut, and improvements, refuted change
/// points and each series' levels are only counted.
std::string historyText(const history::History& history, bool showAll);

/// Strict JSON, with every level and change.
std::string historyJson(const history::History& history);

} // namespace irfarm::report
