#pragma once

#include "harness/base/support/random.h"
#include "harness/define/generate/shapes/shape.h"

namespace irfarm::hunt {

/// Every structure in a random order, and the two plainest several times, since those say the most
/// about a unit.
std::vector<std::string> shuffledStructures(const std::string& language, Random& random);

// These two give a shape without a fault.
generate::Shape randomShape(const std::string& language, const std::string& structure,
                            Random& random);
generate::Shape mutated(const generate::Shape& shape, Random& random);

} // namespace irfarm::hunt
