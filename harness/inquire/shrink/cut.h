#pragma once

#include "harness/inquire/shrink/repeats.h"

namespace irfarm::shrink {

/// The text without `count` units of each of the structure's repeats, from unit `first` on. At
/// least one unit must stay on each side. A name that the cut units defined gives way to its like
/// in a unit that stays, so that a chain closes up.
std::string cutUnits(const Tokens& tokens, const Structure& structure, std::size_t first,
                     std::size_t count);

} // namespace irfarm::shrink
