#pragma once

#include "compiler/schedule/program.h"

namespace irfarm::compiler::schedule {

/// The functions in groups that call one another, each group after those that it calls.
std::vector<llvm::SmallVector<std::uint32_t, 1>> calleesFirst(const Program& program);

} // namespace irfarm::compiler::schedule
