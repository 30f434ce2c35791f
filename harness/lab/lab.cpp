#include "harness/lab/lab.h"

#include <algorithm>

namespace irfarm::lab {

std::vector<Trial> Lab::compareAll(const git::Commit& base, const std::vector<git::Commit>& heads,
                                   const Request& request) {
  std::vector<Trial> trials(heads.size());
  std::vector<git::Commit> needed{base};
  for (std::size_t index = 0; index < heads.size(); ++index) {
    // A night keeps a run of its own, which marks its line in the history.
    if (!request.isFresh && request.purpose != model::Purpose::Night)
      trials[index] = recall(base, heads[index], request).value_or(Trial());
    if (!trials[index].run)
      needed.push_back(heads[index]);
  }
  if (needed.size() == 1)
    return trials;

  const std::shared_ptr<const model::Run> run = measure(needed, request);
  const auto placeOf = [&](const git::Commit& commit) {
    return static_cast<std::uint32_t>(
        std::ranges::find(run->subjects, commit.hash, &model::Subject::commit) -
        run->subjects.begin());
  };
  for (std::size_t index = 0; index < heads.size(); ++index)
    if (!trials[index].run)
      trials[index] = trialOf(run, placeOf(base), placeOf(heads[index]));
  return trials;
}

Trial trialOf(std::shared_ptr<const model::Run> run, std::uint32_t base, std::uint32_t head) {
  const judge::Evidence evidence(*run);
  return {std::move(run), judge::compare({&evidence, base}, {&evidence, head})};
}

} // namespace irfarm::lab
