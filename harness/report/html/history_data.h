#pragma once

#include "harness/inquire/history/history.h"
#include "harness/report/html/commit_links.h"

namespace irfarm::html {

/// The command that pairs the change's two commits again, or nothing on an unpaired line.
std::string commandOf(const history::History& history, const history::Line& line,
                      const history::Change& change);

/// What assets/history.js draws of one line. Its changes are the line's, in their order.
std::string dataOf(const history::History& history, const history::Line& line,
                   const CommitLinks& links);

} // namespace irfarm::html
