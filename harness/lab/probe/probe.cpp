#include "harness/lab/probe/probe.h"

#include <algorithm>

namespace irfarm::probe {

Signature::Signature(const Finding& finding)
    : pass(finding.pass), shape(finding.shape), isSlower(finding.isSlower) {
  if (finding.causes.empty())
    return;
  const judge::Cause& cause = finding.causes.front();
  functions = {cause.function};
  functions.insert(functions.end(), std::ranges::find(cause.path, cause.function),
                   cause.path.end());
  // Which of two large ones is first is a matter of noise.
  for (const judge::Cause& other : finding.causes)
    if (other.share >= 0.25)
      functions.push_back(other.function);
}

bool Signature::matches(const Signature& later) const {
  if (pass == later.pass && (shape == later.shape || later.functions.empty()))
    return true;
  return !functions.empty() && !later.functions.empty() &&
         (std::ranges::count(functions, later.functions.front()) > 0 ||
          std::ranges::count(later.functions, functions.front()) > 0);
}

} // namespace irfarm::probe
