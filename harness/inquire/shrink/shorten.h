#pragma once

#include "harness/inquire/shrink/search.h"

namespace irfarm::shrink {

/// Cuts units out of the best input's repeated structures, for as long as it stays slow. Reducers
/// do not, since a unit cannot go while the next one uses its values. It cuts halves, then
/// quarters, and so on down to one in `finestPart`.
void shortenRepeats(Search& search, std::size_t finestPart);

} // namespace irfarm::shrink
