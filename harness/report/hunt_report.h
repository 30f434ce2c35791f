#pragma once

#include "harness/inquire/hunt/hunt.h"
#include "harness/report/terminal.h"

namespace irfarm::report {

/// As "12 findings", and what they are of.
std::string huntAnswer(const hunt::Hunt& hunt);
std::string huntSubject(const hunt::Hunt& hunt);
/// How much was tried, and what is missing from that.
std::vector<std::string> huntNotes(const hunt::Hunt& hunt);
/// The columns of a finding, without its causes. Those that start with '>' hold numbers.
std::vector<std::string> huntHeadings(const hunt::Hunt& hunt);
std::vector<std::string> huntCells(const hunt::Hunt& hunt, const hunt::Entry& entry);

std::string generateCommand(const std::string& shape, std::uint64_t size);
/// Writes its reproducer, or between two commits that differ in it, bisects it.
std::string nextCommand(const hunt::Hunt& hunt, const hunt::Entry& entry, const std::string& store);

std::string huntText(const hunt::Hunt& hunt, const std::string& store, Style style);
std::string huntJson(const hunt::Hunt& hunt);

} // namespace irfarm::report
