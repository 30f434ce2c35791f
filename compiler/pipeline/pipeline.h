#pragma once

#include "compiler/phase/options.h"

namespace irfarm::compiler {

/// Also the exit status of irfarm-compile.
enum class Outcome { Compiled = 0, CompileError = 1, BadUsage = 2 };

/// Runs the phases through `options.stopAfter`, with diagnostics on standard error. The output and
/// the metrics are each written whole or not at all. The IR is never freed: call it once.
Outcome compile(const Options& options);

} // namespace irfarm::compiler
