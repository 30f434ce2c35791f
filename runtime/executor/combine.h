#pragma once

#include "runtime/module/module.h"

namespace irfarm::runtime {

/// Combines each element of `total` with that of `part`, which is as long. Integers wrap and are
/// signed, an i1 is a boolean, floats round to their type, and a minimum or maximum keeps a NaN.
void combine(module::Combiner combiner, module::Element element, std::span<std::uint8_t> total,
             std::span<const std::uint8_t> part);

} // namespace irfarm::runtime
