#include "harness/inquire/bisect/inquiry.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/commands/job.h"
#include "harness/commands/output.h"
#include "harness/inquire/bisect/touched.h"
#include "harness/lab/farm/farm_lab.h"
#include "harness/report/bisect_report.h"

namespace irfarm::commands {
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
    requireNotInSuite(options.output, farm.suite().path);
    const git::Commit good = endOf(farm.repository(), "--good", options.good);
    const git::Commit bad = endOf(farm.repository(), "--bad", options.bad);
    bisect::Inquiry inquiry = bisect::inquire(
        farm::labsOf(farm, options.fresh), farm.repository(), good, bad,
        {.firstParent = options.firstParent,
         .sought = options.improvement ? stats::Verdict::Improved : stats::Verdict::Regressed});
    inquiry.builds = farm.buildCount();
    if (inquiry.bisection)
      bisect::addTouchedLines(*inquiry.bisection, farm.repository());
    emit(options.format == "json"
             ? report::inquiryJson(inquiry)
             : report::inquiryText(inquiry, styleFor(options.output, false, options.format)),
         options.output);
    if (!options.improvement && inquiry.ends.verdict() == stats::Verdict::Regressed)
      return Regression;
    return inquiry.isOpen() ? Incomplete : Fine;
  });
}

} // namespace irfarm::commands
