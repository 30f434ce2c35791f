#pragma once

// How every report spells a case, a value and a change.

#include "harness/judge/comparison.h"

namespace irfarm::report {

std::string verdictText(stats::Verdict verdict);
std::string caseText(const judge::Row& row);          ///< "cse 4000"
std::string seriesText(const record::Series& series); ///< "verify cpu"
/// Whether it is the time of a whole process.
bool isTotal(const record::Series& series);
/// "412 µs", "11.9 MiB" or "5120"; empty for what was not measured.
std::string valueText(const record::Series& series, double value);
std::string levelText(const judge::Row& row, judge::Side side);
std::string changeText(double logRatio); ///< "+4.1%", "8.1×"
std::string intervalText(const judge::Row& row);
/// All of the above in one phrase.
std::string rowText(const judge::Row& row);
/// Why it failed, or else its note.
std::string remarkText(const judge::Row& row);
std::string failureText(const judge::Row& row, const judge::SubjectFailure& failure);
std::string exponentText(std::optional<double> exponent); ///< "n^1.30"
std::string riseText(const judge::ScalingRow& row); ///< The interval of the exponent's change.

/// The end of a log, indented and safe for a terminal.
std::string lastLines(const std::string& log);

} // namespace irfarm::report
