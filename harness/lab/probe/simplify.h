#pragma once

#include "harness/define/generate/shapes/shape.h"
#include "harness/lab/probe/probe.h"

#include <functional>

namespace irfarm::probe {

/// Leaves out words, or puts `seq` for the structure, for as long as `holds` says so.
generate::Shape simplest(generate::Shape shape,
                         const std::function<bool(const generate::Shape&)>& holds);

/// One pass may run others, as an inliner runs the canonicaliser. This is the innermost of `passes`
/// that a class on the way to the finding's cause is named after. Empty if there is none.
std::string innermostPass(const Finding& finding, std::span<const std::string> passes);

} // namespace irfarm::probe
