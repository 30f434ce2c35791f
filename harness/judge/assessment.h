#pragma once

#include "harness/judge/finding.h"

namespace irfarm::judge {

/// All that one track shows. Sampling stops on it and reports print it, so the two cannot disagree.
struct Assessment {
  std::vector<Finding> findings;
  bool needsInterleaved = false; ///< It raises a question that no duet can answer.
  bool undecided = false;        ///< More pairs could settle a verdict that matters.
};

/// With `reversed`, the run's baseline takes the part of HEAD.
Assessment assess(const Evidence& evidence, record::Track track, bool reversed = false);

/// In a probe, what the track shows of the one series that it was sampled for.
std::optional<Finding> findFocus(const Evidence& evidence, record::Track track);

/// The numbers of rounds after which sampling in `mode` may stop.
std::vector<std::uint32_t> looksOf(const record::Workload& workload, record::Mode mode);

Standard standardOf(const Evidence& evidence, record::Track track, record::Mode mode);

} // namespace irfarm::judge
