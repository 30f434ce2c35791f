#pragma once

// Compares two profiles by each function's share of the samples, which the machine's speed does not
// move. How much the whole took is known far better from the run's pairs.

#include "harness/judge/causes.h"

namespace irfarm::judge {

/// One subject's profiles of one case.
struct Profile {
  std::vector<const model::StackCount*> counts;
  double seconds = 0; ///< Of one execution. Each stack gets its share of the samples of this.
};

/// With the seconds that were sampled.
Profile profileOf(const model::Profiles& profiles, model::Track track, std::uint32_t subject,
                  bool ofKernels = false);

/// A function that gained time, from the first profile to the second.
struct Gain {
  std::uint32_t function = 0;
  double seconds = 0;
  double deviations = 0; ///< How sure it is, in standard errors.
};

/// The deepest functions that account for `change` seconds, the largest first. None has another's
/// samples. `error` is the relative one of the ratio of the profiles' seconds.
std::vector<Gain> findGains(const model::Profiles& profiles, const std::array<Profile, 2>& sides,
                            double change, double error);

/// Those gains as causes, with their paths and without exponents.
std::vector<Cause> findCauses(const model::Profiles& profiles, const std::array<Profile, 2>& sides);

/// The standard error that counting leaves in any function's gain, at most.
double largestError(const std::array<Profile, 2>& sides);

/// Of the stacks that hold the function.
double inclusiveSeconds(const model::Profiles& profiles, const Profile& profile,
                        std::uint32_t function);

/// Without its label and sides.
CallTree treeOf(const model::Profiles& profiles, const std::array<Profile, 2>& sides);

} // namespace irfarm::judge
