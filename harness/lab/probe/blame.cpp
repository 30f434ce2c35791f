#include "harness/lab/probe/blame.h"

#include "harness/judge/profile_difference.h"

#include <cmath>

namespace irfarm::probe {

std::optional<std::vector<judge::Cause>> blame(Tool& tool, const Target& top,
                                               const Target& reference, double limitSeconds,
                                               bool isIdleSlow) {
  std::vector targets{reference, top};
  if (isIdleSlow)
    targets.push_back(top.idle());
  const model::Profiles profiles = tool.profile(targets, limitSeconds);
  std::array<judge::Profile, 3> each;
  for (const model::StackCount& count : profiles.counts) {
    each.at(count.round).counts.push_back(&count);
    each.at(count.round).seconds += count.seconds;
  }
  const auto& [small, large, idle] = each;
  const double factor = static_cast<double>(top.size) / static_cast<double>(reference.size);
  std::array sides{small, large};
  // Start-up does not grow, so the scaled total could pass the real one.
  sides[judge::Base].seconds =
      std::min(factor * small.seconds, std::max(small.seconds, large.seconds / 2));
  const auto secondsIn = [&](const judge::Profile& profile, const judge::Cause& cause) {
    const auto function =
        std::ranges::find(profiles.functions, cause.function, &model::Function::name);
    return judge::inclusiveSeconds(
        profiles, profile, static_cast<std::uint32_t>(function - profiles.functions.begin()));
  };
  std::vector<judge::Cause> causes = judge::findCauses(profiles, sides);
  if (std::erase_if(causes,
                    [&](const judge::Cause& cause) {
                      return 3 * secondsIn(idle, cause) > secondsIn(large, cause);
                    }) > 0 &&
      causes.empty())
    return std::nullopt;
  for (judge::Cause& cause : causes) {
    const double before = secondsIn(small, cause);
    cause.base = reference.isBase && before > 0 ? std::optional(before) : std::nullopt;
    if (factor > 1 && before > 0)
      cause.exponent = std::log(secondsIn(large, cause) / before) / std::log(factor);
  }
  return causes;
}

} // namespace irfarm::probe
