#include "harness/readers/report_builder.h"

#include "harness/base/support/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::readers {
namespace {

double finiteSum(double first, double second, std::string_view name) {
  if (!std::isfinite(first + second))
    throw InputError(fmt::format("the value of '{}' is not a finite number", printable(name)));
  return first + second;
}

void accumulate(std::optional<double>& sum, std::optional<double> term, std::string_view name) {
  if (term)
    sum = finiteSum(sum.value_or(0), *term, name);
}

void checkLength(std::string_view name) {
  if (name.size() > limits::nameBytes)
    throw InputError(fmt::format("the name '{}…' is longer than {} bytes",
                                 printable(name.substr(0, 60)), limits::nameBytes));
}

} // namespace

void ReportBuilder::checkNew(std::string_view name) const {
  checkLength(name);
  if (report.phases.size() + report.counters.size() + report.omissions.size() == limits::names)
    throw InputError(fmt::format("it has more than {} phases and counters", limits::names));
}

void ReportBuilder::add(Phase phase) {
  phase.name = validUtf8(phase.name);
  const auto [entry, isNew] = phaseIndex.try_emplace(phase.name, report.phases.size());
  if (isNew) {
    checkNew(phase.name);
    report.phases.push_back(
        {.name = phase.name, .perIteration = phase.perIteration, .choseWall = phase.choseWall});
  }
  Phase& sum = report.phases[entry->second];
  accumulate(sum.cpuSeconds, phase.cpuSeconds, sum.name);
  accumulate(sum.wallSeconds, phase.wallSeconds, sum.name);
  accumulate(sum.deviceSeconds, phase.deviceSeconds, sum.name);
}

void ReportBuilder::add(Counter counter) {
  counter.name = validUtf8(counter.name);
  counter.unit = validUtf8(counter.unit);
  const auto [entry, isNew] = counterIndex.try_emplace(counter.name, report.counters.size());
  if (isNew) {
    checkNew(counter.name);
    checkLength(counter.unit);
    report.counters.emplace_back(counter).value = 0;
  }
  Counter& sum = report.counters[entry->second];
  if (sum.unit != counter.unit || sum.higherIsBetter != counter.higherIsBetter)
    throw InputError(fmt::format("the counter '{}' is repeated with another unit or direction",
                                 printable(sum.name)));
  sum.value = finiteSum(sum.value, counter.value, sum.name);
  sum.exact = sum.exact && counter.exact;
}

void ReportBuilder::add(Omission omission) {
  omission.name = validUtf8(omission.name);
  if (!omitted.insert(omission.name).second)
    return;
  checkNew(omission.name);
  const std::size_t room = omitted.size() > limits::errors ? 0 : limits::errorBytes;
  omission.message = validUtf8(omission.message.substr(0, room));
  std::ranges::replace(omission.message, '\n', ' ');
  report.omissions.push_back(std::move(omission));
}

} // namespace irfarm::readers
