#pragma once

// Two commits that never ran as a pair may be connected by pairs, as nights leave them. The ratios
// along that chain do not depend on how fast the machine was on any one day.

#include "harness/gate/lookup.h"
#include <map>

namespace irfarm::gate {

using CaseKey = std::tuple<std::string, std::uint64_t, std::string>; ///< Workload, size and file.

inline CaseKey keyOf(const judge::Row& row) { return {row.workload, row.size, row.file}; }

/// The rows of those of `cases` that pairs of that suite connect from `base` to `head`.
std::map<CaseKey, std::vector<judge::Row>> chainRows(Lookup& lookup, const std::string& suite,
                                                     const record::Subject& base,
                                                     const record::Subject& head,
                                                     std::set<CaseKey> cases);

} // namespace irfarm::gate
