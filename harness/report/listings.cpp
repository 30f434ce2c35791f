#include "harness/report/listings.h"

#include "harness/base/support/text.h"
#include "harness/judge/assessment.h"
#include "harness/judge/sampling.h"
#include "harness/report/terminal.h"

#include <fmt/format.h>

namespace irfarm::report {

using namespace model;

namespace {

std::string samplingOf(const Workload& workload, bool isAlone) {
  if (isAlone)
    return countOf(workload.minSamples, "sample");
  const auto range = [&](Mode mode) {
    const std::vector<std::uint32_t> looks = judge::looksOf(workload, mode);
    return looks.size() == 1 ? std::to_string(looks.front())
                             : fmt::format("{} to {}", looks.front(), looks.back());
  };
  if (judge::chooseMethod(judge::circumstancesOf(workload, stepsOf(workload).front())).mode !=
      Mode::Duet)
    return range(Mode::Interleaved) + " interleaved pairs";
  if (workload.isProject)
    return "an interleaved pair and " + countOf(stats::tuning::projectDuets, "duet") +
           " of each file, and more where they settle the total";
  return range(Mode::Duet) + " duet pairs" +
         (workload.pairing == Pairing::Auto ? ", checked by interleaved ones" : "");
}

std::string describeWorkload(const Run& run, std::uint32_t index) {
  const Workload& workload = run.workloads[index];
  std::vector<std::string> cases;
  std::string extras;
  std::uint32_t shards = 1;
  for (const Case& item : std::ranges::equal_range(run.cases, index, {}, &Case::workload)) {
    shards = item.shards;
    if (item.startup)
      extras = ", and size 1 for start-up";
    else
      cases.push_back(run.keyOf(item).part());
  }
  return wrap("workload " + workload.name) + wrap("input: " + workload.input, 2) +
         wrap(fmt::format("cases: {}{}{}{}", fmt::join(cases, ", "),
                          workload.unit.empty() ? "" : " " + workload.unit,
                          shards > 1 ? fmt::format(", each in {} shards", shards) : "", extras),
              2) +
         "  command: " + printable(workload.command) + '\n' +
         wrap(fmt::format("measure: {}, threshold {:g}%, timeout {}, {}, {}", workload.metric->name,
                          100 * workload.threshold, formatSeconds(workload.timeoutSeconds),
                          countOf(workload.cores, "core") +
                              (workload.mayUseMoreCores ? " or several" : ""),
                          samplingOf(workload, run.subjects.size() == 1)),
              2);
}

} // namespace

std::string planListing(const Run& run) {
  std::string text = wrap(fmt::format("suite {} ({})", run.header.suite, run.header.suitePath));
  for (std::uint32_t index = 0; index < run.subjects.size(); ++index) {
    text += wrap(fmt::format("subject {}{}", run.subjects[index].name,
                             index == 0 && run.subjects.size() > 1 ? " (baseline)" : ""));
    if (const Subject& subject = run.subjects[index]; subject.depth > 0)
      text += wrap(subject.commit + " " + subject.title, 2);
    for (const Binary& binary : run.binaries)
      if (binary.subject == index)
        text += "  " + printable(binary.path) + '\n';
  }
  for (std::uint32_t index = 0; index < run.workloads.size(); ++index)
    text += describeWorkload(run, index);

  std::uint64_t samples = 0;
  for (const Track track : tracksOf(run))
    samples += std::uint64_t{run.cases[track.caseIndex].shards} * judge::leastPairs(run, track) *
               (track.head == 0 ? 1 : 2);
  return text + fmt::format("About {} at the least.\n", countOf(samples, "sample"));
}

} // namespace irfarm::report
