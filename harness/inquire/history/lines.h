#pragma once

// The two kinds of line. `runs` are the outlines of one suite's runs, newest first.

#include "harness/inquire/history/history.h"

namespace irfarm::history {

/// From runs that each have a revision of a repository.
Line pairedLine(const store::Store& store, std::span<const store::Entry> runs, const Query& query,
                std::span<const Acknowledgement> acknowledgements);

/// From runs without revisions: one line for each type of machine.
std::vector<Line> unpairedLines(const store::Store& store, std::span<const store::Entry> runs,
                                const Query& query,
                                std::span<const Acknowledgement> acknowledgements);

} // namespace irfarm::history
