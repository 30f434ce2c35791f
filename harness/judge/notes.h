#pragma once

#include "harness/judge/comparison.h"

namespace irfarm::judge {

/// Adds what a reader should know of how the two were measured, and the flakes.
void addNotes(Comparison& comparison, const MeasuredSubject& base, const MeasuredSubject& head);

} // namespace irfarm::judge
