#include "harness/bisect/bisect.h"

#include "harness/cli/job.h"
#include "harness/cli/output.h"
#include "harness/report/bisect_report.h"

namespace irfarm::cli {

int bisect(const BisectOptions& options) {
  return runJob(options, [&](farm::Farm& farm) {
    const git::Commit good = farm.repository().require(options.good).commit;
    const git::Commit bad = farm.repository().require(options.bad).commit;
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
