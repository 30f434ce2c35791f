#pragma once

// Scalars are the zero-extended bits of their type.

#include "runtime/module/bytecode.h"

namespace irfarm::runtime {

/// Throws ExecutionError on integer division by zero. Where MLIR gives poison, the result is some
/// value of the type.
std::uint64_t evaluate(module::ScalarOp operation, module::Element type, std::uint64_t left,
                       std::uint64_t right);

std::uint64_t convert(std::uint64_t bits, module::Element from, module::Element to, bool isSigned);

} // namespace irfarm::runtime
