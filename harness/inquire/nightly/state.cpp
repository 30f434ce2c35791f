#include "harness/inquire/nightly/state.h"

#include "harness/model/json.h"
#include "harness/store/format.h"

#include <set>

namespace irfarm::git {

constexpr auto fieldsOf(const Commit*) {
  using model::field;
  return std::tuple{field("hash", &Commit::hash),   field("parents", &Commit::parents),
                    field("title", &Commit::title), field("author", &Commit::author),
                    field("date", &Commit::date),   field("depth", &Commit::depth)};
}

} // namespace irfarm::git

namespace irfarm::nightly {

using model::field;
using model::Json;

constexpr auto fieldsOf(const PendingRange*) {
  return std::tuple{
      field("from", &PendingRange::from),          field("to", &PendingRange::to),
      field("phase", &PendingRange::phase),        field("metric", &PendingRange::metric),
      field("reason", &PendingRange::reason),      field("since", &PendingRange::since),
      field("date", &PendingRange::date),          field("failure", &PendingRange::isFailure),
      field("alarmed", &PendingRange::hasAlarmed), field("culprits", &PendingRange::culprits),
      field("narrowed", &PendingRange::isNarrowed)};
}

constexpr auto fieldsOf(const CaseProgress*) {
  return std::tuple{field<CaseProgress, std::string>("subject", &CaseProgress::variant),
                    field<CaseProgress, std::string>("workload", &CaseProgress::workload),
                    field<CaseProgress, std::string>("case", &CaseProgress::label),
                    field<CaseProgress, std::uint64_t>("work", &CaseProgress::work),
                    field("judged", &CaseProgress::judged),
                    field("anchor", &CaseProgress::anchor),
                    field("anchor_nights", &CaseProgress::anchorNights),
                    field("debts", &CaseProgress::pendingRanges),
                    field("in_suite", &CaseProgress::isInSuite)};
}

constexpr auto fieldsOf(const Remembered*) {
  return std::tuple{field("commit", &Remembered::commit),
                    field("ancestors", &Remembered::ancestors)};
}

constexpr auto fieldsOf(const State*) {
  return std::tuple{field("head", &State::head), field("accounts", &State::caseProgress),
                    field("commits", &State::commits), model::laterField("nights", &State::nights)};
}

std::vector<std::string> commitsIn(const State& state) {
  std::set hashes{state.head};
  for (const CaseProgress& progress : state.caseProgress)
    if (progress.isInSuite) {
      hashes.insert({progress.judged, progress.anchor});
      for (const PendingRange& pending : progress.pendingRanges)
        hashes.insert({pending.from, pending.to});
    }
  hashes.erase("");
  return {hashes.begin(), hashes.end()};
}

std::string toText(const State& state) {
  Json json = model::encode(state);
  json["format_version"] = store::formatVersion;
  return model::toText(json) + '\n';
}

State stateIn(const std::string& text) {
  const Json json = Json::parse(text);
  store::requireKnownFormat(json.at("format_version"));
  if (json.contains("accounts"))
    return model::decode<State>(json);
  // Format 1 has one commit for all cases, and an anchor for each workload.
  State state{json.at("head")};
  for (const Json& each : json.at("anchors"))
    state.caseProgress.push_back({{each.at("subject"), each.at("workload")},
                                  state.head,
                                  each.at("commit"),
                                  each.at("nights")});
  return state;
}

} // namespace irfarm::nightly
