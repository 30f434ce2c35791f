#include "harness/farm/messages.h"

#include "harness/record/json.h"

namespace irfarm::record {

constexpr auto fieldsOf(const Track*) {
  return std::tuple{field("case", &Track::caseIndex), field("step", &Track::step),
                    field("head", &Track::head)};
}

} // namespace irfarm::record

namespace irfarm::measure {

using record::field;

constexpr auto fieldsOf(const Gpu*) {
  return std::tuple{field("name", &Gpu::name), field("id", &Gpu::id)};
}

constexpr auto fieldsOf(const Allowance*) {
  return std::tuple{field("machine", &Allowance::machine),
                    field("cores", &Allowance::cores),
                    field("physical_cores", &Allowance::physicalCores),
                    field("core_quota", &Allowance::coreQuota),
                    field("gpus", &Allowance::gpus),
                    field("memory", &Allowance::memoryBytes),
                    field("valgrind", &Allowance::hasValgrind),
                    field("why_no_cuda", &Allowance::whyNoCuda)};
}

constexpr auto fieldsOf(const Task*) {
  return std::tuple{field("id", &Task::id),
                    field("track", &Task::track),
                    field("mode", &Task::mode),
                    field("shard", &Task::shard),
                    field("first_round", &Task::firstRound),
                    field("rounds", &Task::rounds),
                    field("cachegrind", &Task::cachegrind),
                    field("offers_cores", &Task::offersCores),
                    field("shares_files", &Task::sharesFiles),
                    field("programs", &Task::programs),
                    field("run_started", &Task::runStarted),
                    field("cores", &Task::cores),
                    field("gpus", &Task::gpus),
                    field("run_target", &Task::runTarget)};
}

constexpr auto fieldsOf(const TaskResult*) {
  return std::tuple{
      field("samples", &TaskResult::samples), field("binaries", &TaskResult::binaries),
      field("cores_taken", &TaskResult::foundCoresTaken),
      field("seconds", &TaskResult::samplingSeconds), field("fault", &TaskResult::fault)};
}

} // namespace irfarm::measure

namespace irfarm::plan {

using record::field;

constexpr auto fieldsOf(const Selection*) {
  return std::tuple{field("subjects", &Selection::subjects), field("only", &Selection::only),
                    field("named", &Selection::named)};
}

constexpr auto fieldsOf(const Install*) {
  return std::tuple{field("subject", &Install::subject), field("prefix", &Install::prefix)};
}

constexpr auto fieldsOf(const Focus*) {
  return std::tuple{field("phase", &Focus::phase), field("metric", &Focus::metric),
                    field("threshold", &Focus::threshold)};
}

constexpr auto fieldsOf(const Recipe*) {
  return std::tuple{field("selection", &Recipe::selection), field("installs", &Recipe::installs),
                    field("purpose", &Recipe::purpose), field("focus", &Recipe::focus),
                    field("max_samples", &Recipe::maxSamples)};
}

} // namespace irfarm::plan

namespace irfarm::build {

using record::field;

constexpr auto fieldsOf(const Order*) {
  return std::tuple{field("key", &Order::key), field("commit", &Order::commit),
                    field("cores", &Order::cores), field("generation", &Order::generation),
                    field("environment", &Order::environment)};
}

constexpr auto fieldsOf(const Outcome*) {
  return std::tuple{field("error", &Outcome::error), field("log", &Outcome::log),
                    field("cached", &Outcome::wasCached)};
}

} // namespace irfarm::build

namespace irfarm::farm {

using record::field;

constexpr auto fieldsOf(const Hello*) {
  return std::tuple{field("allowance", &Hello::allowance),
                    field("fingerprint", &Hello::fingerprint), field("error", &Hello::error),
                    field("process", &Hello::process)};
}
constexpr auto fieldsOf(const Built*) {
  return std::tuple{field("outcome", &Built::outcome), field("fault", &Built::fault)};
}
constexpr auto fieldsOf(const Stop*) { return std::tuple{}; }
constexpr auto fieldsOf(const Bye*) { return std::tuple{}; }

namespace {

template <std::size_t Kind = 0>
Message decodeKind(std::size_t kind, const record::Json& body) {
  if constexpr (Kind + 1 < std::variant_size_v<Message>)
    if (kind != Kind)
      return decodeKind<Kind + 1>(kind, body);
  return record::decode<std::variant_alternative_t<Kind, Message>>(body);
}

} // namespace

std::string pack(const Message& message) {
  return record::toText(record::Json::array(
      {message.index(),
       std::visit([](const auto& body) { return record::encode(body); }, message)}));
}

Message unpack(const std::string& bytes) {
  const auto json = record::Json::parse(bytes);
  return decodeKind(json.at(0).get<std::size_t>(), json.at(1));
}

} // namespace irfarm::farm
