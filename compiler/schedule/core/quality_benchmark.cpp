// Prints how far the scheduler is from the exhaustive optimum on seeded graphs of up to 12 nodes.

#include "compiler/schedule/core/random_problems.h"

#include <cstdio>

int main() {
  bool ok = true;
  std::puts("graphs          solvable  optimal  mean gap  worst gap  worse than input  wrong");
  for (bool carriesTokens : {false, true}) {
    auto quality = irfarm::compiler::schedule::measureQuality(2000, carriesTokens);
    std::printf("%-15s %8u %8u %8.2f%% %9.2f%% %17u %6u\n",
                carriesTokens ? "carried tokens" : "pairs and loops", quality.solvable,
                quality.optimal, 100 * quality.meanGap, 100 * quality.worstGap,
                quality.worseThanInput, quality.wrong);
    ok &= quality.worseThanInput == 0 && quality.wrong == 0;
  }
  return ok ? 0 : 1;
}
