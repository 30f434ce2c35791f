#pragma once

// Keeps tokens and passwords out of all that irfarm stores or prints. The process knows the values
// of its own secret-looking variables, and is told those of each suite that it reads.

#include <string>
#include <string_view>
#include <vector>

namespace irfarm::secrets {

inline constexpr std::string_view mask = "***";

/// Learns the value of a variable of an `env` table. Any of them may be a secret.
void addVariable(std::string_view name, std::string_view value);
using Variables = std::vector<std::pair<std::string, std::string>>;
/// All that `addVariable` has been given.
const Variables& addedVariables();
/// Learns text that no log may show, such as an argument of `notify`.
void addText(std::string_view text);

/// For commands and messages. It masks credentials in URLs, and the values of secret-looking
/// variables, whether they are known or follow as NAME=VALUE.
std::string masked(std::string text);
/// For what another program printed. It also masks all that was learned, unless that is so short
/// that it would be found in ordinary words.
std::string maskedLog(std::string text);

} // namespace irfarm::secrets
