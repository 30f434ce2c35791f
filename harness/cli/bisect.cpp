#include "harness/bisect/inquiry.h"

#include "harness/cli/job.h"
#include "harness/cli/output.h"
#include "harness/report/bisect_report.h"
#include "harness/support/error.h"
#include "harness/support/text.h"

namespace irfarm::cli {
namespace {

git::Commit endOf(const git::Repository& repository, const std::string& option,
                  const std::string& name) {
  // Unlike `require`, this brings a mirror up to date.
  const std::vector<git::Revision> revisions = repository.resolve(name);
  if (revisions.size() != 1)
    throw InputError(option + " takes one commit, and '" + printable(name) + "' is a range");
  return revisions.front().commit;
}

} // namespace

int bisect(const BisectOptions& options) {
  return runJob(options, [&](farm::Farm& farm) {
    requireNotStored(options.output, options.store);
    requireNotInput(options.output, farm.suite().path);
    for (const suite::Workload& workload : farm.suite().workloads)
      for (const suite::InputFile& file : workload.files)
        requireNotInput(options.output, file.path);
    const git::Commit good = endOf(farm.repository(), "--good", options.good);
    const git::Commit bad = endOf(farm.repository(), "--bad", options.bad);
    const bisect::Inquiry inquiry =
        bisect::inquire(farm, good, bad, {options.firstParent, options.fresh});
    emit(options.format == "json" ? report::inquiryJson(inquiry) : report::inquiryText(inquiry),
         options.output);
    if (inquiry.ends.verdict() == stats::Verdict::Regressed)
      return Regression;
    return inquiry.ends.incomplete() ? Incomplete : Fine;
  });
}

} // namespace irfarm::cli
