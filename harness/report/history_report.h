#pragma once

#include "harness/inquire/history/history.h"
#include "harness/report/terminal.h"

namespace irfarm::report {

/// For a terminal or a log.
std::string historyText(const history::History& history, Style style);

/// Strict JSON, with every level and change.
std::string historyJson(const history::History& history);

} // namespace irfarm::report
