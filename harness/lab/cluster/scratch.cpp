#include "harness/lab/cluster/scratch.h"

#include "harness/base/support/error.h"

#include <algorithm>
#include <cctype>

namespace irfarm::cluster {
namespace {

/// Removes NAME or {NAME} from the front of `rest`.
std::string takeName(std::string_view& rest) {
  const bool isBraced = rest.starts_with('{');
  rest.remove_prefix(isBraced ? 1 : 0);
  const std::string name(rest.begin(), std::ranges::find_if(rest, [](unsigned char letter) {
                           return !std::isalnum(letter) && letter != '_';
                         }));
  rest.remove_prefix(name.size());
  if (name.empty() || std::isdigit(name.front()) || (isBraced && !rest.starts_with('}')))
    throw InputError("no shell reads this path: write a variable as $NAME or ${NAME}, and a dollar "
                     "sign as $$");
  rest.remove_prefix(isBraced ? 1 : 0);
  return name;
}

} // namespace

std::vector<ScratchPiece> splitScratch(std::string_view path) {
  if (!path.starts_with('/') && !path.starts_with('$'))
    throw InputError(R"(expected an absolute path, or a variable such as "$SLURM_TMPDIR")");
  std::vector<ScratchPiece> pieces;
  while (!path.empty()) {
    const char letter = path.front();
    path.remove_prefix(1);
    if (letter == '$' && !path.starts_with('$')) {
      pieces.push_back({takeName(path), true});
      continue;
    }
    path.remove_prefix(letter == '$' ? 1 : 0);
    if (pieces.empty() || pieces.back().isVariable)
      pieces.emplace_back();
    pieces.back().text += letter;
  }
  return pieces;
}

} // namespace irfarm::cluster
