#pragma once

#include "harness/define/suite/suite.h"

#include <string_view>

namespace irfarm::suite {

/// Replaces each `{name}`; `{{` and `}}` are literal braces. Values are not expanded again.
/// Throws InputError for an unknown name, an unclosed brace, a list inside a longer word, or a
/// result too long to start.
/// A name that `variables` lack is sought in `more`.
Command expand(const Command& command, const Variables& variables, const Variables& more = {});

/// Whether any word holds `{name}`.
bool mentions(const Command& command, std::string_view name);

/// One word that stays one word, so no list may stand in it. Throws as `expand` does.
std::string expandWord(std::string_view word, const Variables& variables);

/// Whether `{name}` is well formed: letters, digits, `_` and `-`, with a letter or `_` first.
bool isVariableName(std::string_view name);

/// The variables that the harness gives to every workload's commands, with empty values.
const Variables& builtInVariables();

} // namespace irfarm::suite
