#pragma once

#include "harness/judge/comparison.h"

namespace irfarm::judge {

struct Omissions {
  std::string subject;
  const model::Sample* sample; ///< One that says why benchmarks gave no time, if there is one.
};

/// In a case whose phases are separate benchmarks, gives a verdict to each that lacks a time on
/// either side. One that BASE alone has is missing, and one that reports an error has failed.
void judgeAbsentBenchmarks(std::vector<Row>& rows, const std::array<Omissions, 2>& sides,
                           Basis basis);

} // namespace irfarm::judge
