#include "harness/nightly/state.h"

#include "harness/record/json.h"
#include "harness/store/format.h"

#include <set>

namespace irfarm::git {

constexpr auto fieldsOf(const Commit*) {
  using record::field;
  return std::tuple{field("hash", &Commit::hash),   field("parents", &Commit::parents),
                    field("title", &Commit::title), field("author", &Commit::author),
                    field("date", &Commit::date),   field("depth", &Commit::depth)};
}

} // namespace irfarm::git

namespace irfarm::nightly {

using record::field;
using record::Json;

constexpr auto fieldsOf(const Debt*) {
  return std::tuple{field("from", &Debt::from),          field("to", &Debt::to),
                    field("phase", &Debt::phase),        field("metric", &Debt::metric),
                    field("reason", &Debt::reason),      field("since", &Debt::since),
                    field("date", &Debt::date),          field("failure", &Debt::isFailure),
                    field("alarmed", &Debt::hasAlarmed), field("culprits", &Debt::culprits),
                    field("narrowed", &Debt::isNarrowed)};
}

constexpr auto fieldsOf(const Account*) {
  return std::tuple{field<Account, std::string>("subject", &Account::variant),
                    field<Account, std::string>("workload", &Account::workload),
                    field<Account, std::string>("case", &Account::label),
                    field<Account, std::uint64_t>("work", &Account::work),
                    field("judged", &Account::judged),
                    field("anchor", &Account::anchor),
                    field("anchor_nights", &Account::anchorNights),
                    field("debts", &Account::debts),
                    field("in_suite", &Account::isInSuite)};
}

constexpr auto fieldsOf(const Remembered*) {
  return std::tuple{field("commit", &Remembered::commit),
                    field("ancestors", &Remembered::ancestors)};
}

constexpr auto fieldsOf(const State*) {
  return std::tuple{field("head", &State::head), field("accounts", &State::accounts),
                    field("commits", &State::commits)};
}

std::vector<std::string> commitsIn(const State& state) {
  std::set hashes{state.head};
  for (const Account& account : state.accounts)
    if (account.isInSuite) {
      hashes.insert({account.judged, account.anchor});
      for (const Debt& debt : account.debts)
        hashes.insert({debt.from, debt.to});
    }
  hashes.erase("");
  return {hashes.begin(), hashes.end()};
}

std::string toText(const State& state) {
  Json json = record::encode(state);
  json["format_version"] = store::formatVersion;
  return record::toText(json) + '\n';
}

State stateIn(const std::string& text) {
  const Json json = Json::parse(text);
  store::requireKnownFormat(json.at("format_version"));
  if (json.contains("accounts"))
    return record::decode<State>(json);
  // Format 1 has one commit for all cases, and an anchor for each workload.
  State state{json.at("head")};
  for (const Json& each : json.at("anchors"))
    state.accounts.push_back({{each.at("subject"), each.at("workload")},
                              state.head,
                              each.at("commit"),
                              each.at("nights")});
  return state;
}

} // namespace irfarm::nightly
