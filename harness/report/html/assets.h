#pragma once

// The files of assets/, which embed.cmake joins and compiles in.

#include <string_view>

namespace irfarm::html {

struct Asset {
  std::string_view text;
  std::string_view digest; ///< As a Content-Security-Policy names it.
};

extern const Asset frame;
extern const Asset style;
extern const Asset comparisonScript;
extern const Asset historyScript;
extern const Asset huntScript;

} // namespace irfarm::html
