#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace irfarm::cluster {

struct ScratchPiece {
  std::string text;
  bool isVariable = false; ///< Then `text` is its name.
};

/// A path in which $NAME and ${NAME} stand for the job's environment variables, and $$ for a dollar
/// sign. Throws InputError for any other use of one.
std::vector<ScratchPiece> splitScratch(std::string_view path);

} // namespace irfarm::cluster
