#pragma once

// How every report of a history groups and spells its changes.

#include "harness/inquire/history/history.h"

namespace irfarm::report {

/// In the order in which they are shown.
enum class Section { Regressed, Unconfirmed, Accepted, Improved, Refuted };
inline constexpr std::array sectionNames{"regressed", "unconfirmed", "accepted", "improved",
                                         "refuted"};
Section sectionOf(const history::Change& change);

/// The changes of one section between the same two points, largest first. It points into its line.
using ChangeGroup = std::vector<const history::Change*>;
using Sections = std::array<std::vector<ChangeGroup>, sectionNames.size()>;
Sections groupChanges(const history::Line& line);

std::string answerOf(const history::Line& line, const Sections& sections); ///< "no regression"
std::string extentText(const history::Line& line); ///< "8 series over 3 commits in ..."
/// "(3 commits)", or nothing where the line does not tell.
std::string rangeText(const history::Line& line, const history::Change& change);
std::string caseText(const history::Trend& series);
/// The levels before and after, the change and its interval. Any may be empty.
std::array<std::string, 4> amountTexts(const history::Line& line, const history::Change& change);
std::string remarkOf(const history::Line& line, const history::Change& change);
/// The culprits that are known within a change's range of commits, if there are any.
std::string suspectsText(const history::Line& line, const history::Change& range);
/// One that pairs would close ends by announcing that command.
std::string gapText(const history::Line& line, const history::Gap& gap);
std::vector<std::string> notesOf(const history::Line& line);

} // namespace irfarm::report
