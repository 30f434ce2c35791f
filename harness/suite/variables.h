#pragma once

#include "harness/suite/suite.h"

#include <string_view>

namespace irfarm::suite {

/// Replaces each `{name}`; `{{` and `}}` are literal braces. Values are not expanded again.
/// Throws InputError for an unknown name, an unclosed brace, or a list inside a longer word.
Command expand(const Command& command, const Variables& variables);

/// Whether any word holds `{name}`.
bool mentions(const Command& command, std::string_view name);

} // namespace irfarm::suite
