#pragma once

// The sentences with which every report of a comparison begins and ends.

#include "harness/judge/comparison.h"

namespace irfarm::report {

/// The verdict, or "measured" for a subject that is alone and sound.
std::string outcomeText(const judge::Comparison& comparison);
std::string subjectsText(const judge::Comparison& comparison); ///< "v22 against v16"
/// "suite releases, run 2026...", or nothing for a run that was not stored.
std::string sourceText(const judge::Comparison& comparison);
/// The totals that open a report: those of time, memory if it changed, and the phases that changed
/// most.
std::vector<const judge::Row*> leadingTotals(const judge::Comparison& comparison);
/// Which of time and memory changed, and most in what. Nothing unless memory did.
std::string movedText(const judge::Comparison& comparison);
/// How many series have each verdict, and the geometric means. Nothing for a subject alone.
std::string tallyText(const judge::Comparison& comparison);
/// Those of the two sides that differ.
std::span<const model::Subject> subjectsOf(const judge::Comparison& comparison);
bool areBuilt(const judge::Comparison& comparison);
/// Its commit, and why that did not build if it did not. Nothing for another kind of subject.
std::vector<std::string> revisionTexts(const model::Subject& subject);
/// The comparison's notes, and how to read what it shows.
std::vector<std::string> notesOf(const judge::Comparison& comparison);

} // namespace irfarm::report
