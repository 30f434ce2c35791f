#pragma once

// How every report spells a case, a value and a change.

#include "harness/judge/comparison.h"

namespace irfarm::report {

std::string capitalised(std::string text);

std::string verdictText(stats::Verdict verdict);
/// A subject that is alone cannot be unchanged, only "measured".
std::string verdictText(stats::Verdict verdict, judge::Basis basis);

std::string seriesText(const model::Series& series); ///< "verify cpu"
/// Whether it is the time of a whole process.
bool isTotal(const model::Series& series);
/// "412 µs", "11.9 MiB" or "5120"; empty for what was not measured.
std::string valueText(const model::Series& series, double value);
std::string levelText(const judge::Row& row, judge::Side side);
std::string changeText(double logRatio); ///< "+4.1%", "8.1×"
std::string changeText(const std::optional<stats::Estimate>& logRatio);
std::string intervalText(const std::optional<stats::Estimate>& logRatio, bool isExact);
std::string intervalText(const judge::Row& row);
/// All of the above in one phrase.
std::string rowText(const judge::Row& row);
/// Why it failed, or else its note. `rest` follows as a sentence of its own.
std::string remarkText(const judge::Row& row, const std::string& rest = "");
std::string failureText(const judge::Row& row, const judge::SubjectFailure& failure);
/// The exponents of a ladder that is too small are noise, unless HEAD's growth is plain.
bool showsGrowth(const judge::ScalingRow& row);
std::string exponentText(std::optional<double> exponent); ///< "n^1.30"
std::string riseText(const judge::ScalingRow& row); ///< The interval of the exponent's change.

/// The end of a log, indented and safe for a terminal. A very long line loses its middle.
std::string lastLines(const std::string& log);

} // namespace irfarm::report
