#include "harness/inquire/hunt/hunt.h"

#include <algorithm>
#include <cmath>

namespace irfarm::hunt {
namespace {

using probe::Outcome;
using probe::Signature;

/// Of a finding's load, from one hunt to the next.
constexpr double worseFactor = 2;
constexpr double mendedFactor = 0.6;

double bytesForTenSeconds(const Entry& entry) {
  return static_cast<double>(entry.bytes) *
         std::pow(10 / entry.top().net(), 1 / std::max(entry.exponent, 1.0));
}

} // namespace

const char* nameOf(Status status) {
  return std::array{"new", "worse", "same", "unchecked",
                    "mended"}[static_cast<std::size_t>(status)];
}

Hunt::Hunt(Header start) : header(std::move(start)) {
  for (const probe::Finding& finding : header.inherited) {
    Entry& entry = entries.emplace_back(Entry{finding, Status::Unchecked});
    // That was against another BASE.
    entry.ratio.reset();
    entry.isSlower = false;
  }
}

void Hunt::addRecheck(const probe::Report& report) {
  if (report.screenings.empty())
    return;
  const probe::Screening& screening = report.screenings.front();
  const auto entry = std::ranges::find_if(entries, [&](const Entry& each) {
    return each.status == Status::Unchecked && each.pass == screening.pass &&
           each.shape == report.shape && !rechecked.contains(each.name());
  });
  if (entry == entries.end())
    return;
  rechecked.insert(entry->name());
  if (screening.outcome == Outcome::Refused || screening.outcome == Outcome::Broke)
    return;
  const double change = screening.load / entry->top().load();
  const Status status = change >= worseFactor ? Status::Worse : Status::Same;
  if (report.findings.empty())
    entry->status = change < mendedFactor ? Status::Mended : status;
  else
    *entry = {report.findings.front(), status};
}

void Hunt::add(const probe::Report& report, double secondsSoFar) {
  seconds = secondsSoFar;
  if (!report.refusal.empty())
    refusedShapes.insert(report.shape);
  for (const probe::Screening& screening : report.screenings)
    trials.push_back({screening, report.shape});
  for (const probe::Breakage& breakage : report.breakages)
    if (std::ranges::count(breakages, breakage.pass, &probe::Breakage::pass) == 0)
      breakages.push_back(breakage);
  if (report.isRecheck) {
    addRecheck(report);
    return;
  }
  for (const probe::Finding& finding : report.findings) {
    // Another rank may have found it meanwhile.
    const auto same = std::ranges::find_if(
        entries, [&](const Entry& each) { return Signature(each).matches(Signature(finding)); });
    if (same == entries.end())
      entries.push_back({finding});
    else if (same->status == Status::Mended || same->status == Status::Unchecked)
      *same = {finding, Status::Same};
    else if (finding.isSlower && !same->isSlower)
      *same = {finding, same->status};
  }
}

std::vector<Entry> Hunt::ranked() const {
  std::vector<Entry> sorted = entries;
  std::ranges::sort(sorted, {}, [](const Entry& entry) {
    return std::tuple(entry.status == Status::Mended, entry.isSlower ? -entry.ratio.value_or(1) : 0,
                      entry.status != Status::Worse, bytesForTenSeconds(entry), entry.name());
  });
  return sorted;
}

std::map<std::string, std::string> Hunt::unmeasuredPasses() const {
  std::map<std::string, std::string> passes;
  for (const std::string& pass : header.passes)
    passes[pass];
  for (const Trial& trial : trials)
    if (trial.outcome != Outcome::Refused && trial.outcome != Outcome::Broke)
      passes.erase(trial.pass);
    else if (const auto found = passes.find(trial.pass); found != passes.end())
      found->second = trial.refusal;
  return passes;
}

std::map<std::string, std::string> Hunt::uncomparedPasses() const {
  std::map<std::string, std::string> passes;
  for (const Trial& trial : trials)
    if (!trial.baseRefusal.empty())
      passes[trial.pass] = trial.baseRefusal;
  for (const Trial& trial : trials)
    if (trial.wasCompared)
      passes.erase(trial.pass);
  return passes;
}

bool Hunt::isComplete() const {
  const std::size_t unmeasured = unmeasuredPasses().size();
  const bool comparedAll = uncomparedPasses().empty();
  if (header.arePassesChosen)
    return isFinished && unmeasured == 0 && comparedAll;
  // An older release lacks some of what a newer one lists.
  return isFinished && unmeasured < header.passes.size() &&
         (comparedAll || std::ranges::any_of(trials, &Trial::wasCompared));
}

} // namespace irfarm::hunt
