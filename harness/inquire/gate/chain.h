#pragma once

// Two commits that never ran as a pair may be connected by pairs, as nights leave them. The ratios
// along that chain do not depend on how fast the machine was on any one day.

#include "harness/inquire/gate/lookup.h"
#include <map>

namespace irfarm::gate {

using model::CaseKey;

/// The rows of those of `cases` that pairs of that suite connect from `base` to `head`.
std::map<CaseKey, std::vector<judge::Row>> chainRows(Lookup& lookup, const std::string& suite,
                                                     const model::Subject& base,
                                                     const model::Subject& head,
                                                     std::set<CaseKey> cases);

} // namespace irfarm::gate
