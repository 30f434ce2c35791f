#pragma once

// The stored name of every field and enumerator. The journal and the HDF5 file both follow it, so a
// change here is a change of format, unless it adds a `laterField`.

#include "harness/model/run.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>
#include <tuple>

namespace irfarm::model {

template <class Owner, class Value>
struct Field {
  const char* name;
  Value Owner::* member;
  const char* unit;
  bool mayBeAbsent = false;

  using Type = Value;
  auto& in(auto& owner) const { return owner.*member; }
};

/// One of a sample's totals. A file that is older than its metric lacks it.
struct TotalField {
  const char* name;
  Metric metric;
  const char* unit;
  bool mayBeAbsent = true;

  using Type = double;
  auto& in(auto& sample) const { return sample.totals[metric]; }
};

template <class Owner, class Value>
constexpr Field<Owner, Value> field(const char* name, Value Owner::* member,
                                    const char* unit = nullptr) {
  return {name, member, unit};
}

/// One that older files lack. There it keeps its default value.
template <class Owner, class Value>
constexpr Field<Owner, Value> laterField(const char* name, Value Owner::* member,
                                         const char* unit = nullptr) {
  return {name, member, unit, true};
}

/// A type has fields when `fieldsOf(const T*)` is declared in its namespace.
template <class T>
concept HasFields = requires(const T* object) { fieldsOf(object); };

template <HasFields T, class Visitor>
void forEachField(Visitor visit) {
  std::apply([&](const auto&... each) { (visit(each), ...); },
             fieldsOf(static_cast<const T*>(nullptr)));
  if constexpr (std::is_same_v<T, Sample>)
    for (const Metric metric : totalMetrics)
      visit(TotalField{metric->column, metric, std::string(metric->unit).c_str()});
}

constexpr auto namesOf(Step) { return std::array{"command", "compile", "run"}; }
constexpr auto namesOf(Mode) { return std::array{"duet", "interleaved", "multicore"}; }
constexpr auto namesOf(Writes) { return std::array{"unwatched", "private", "outside", "unknown"}; }
constexpr auto namesOf(Role) { return std::array{"named", "loaded", "read"}; }
constexpr auto namesOf(FunctionKind) { return std::array{"own", "library", "unnamed"}; }
constexpr auto namesOf(Pairing) { return std::array{"auto", "duet", "interleaved"}; }
constexpr auto namesOf(Precision) { return std::array{"timer", "averaged", "exact"}; }
constexpr auto namesOf(Purpose) {
  return std::array{"run", "night", "anchor", "confirm", "probe", "control"};
}
constexpr auto namesOf(Status) {
  return std::array{"ok",         "failed",   "timeout",   "out-of-memory", "wrong-answer",
                    "unreadable", "no-input", "no-output", "not-runnable"};
}

/// An empty name stands for none.
constexpr auto namesOf(std::optional<Metric>) { return namesOf(Metric()); }

template <class T>
concept HasNames = requires(T value) { namesOf(value); };

template <HasNames T>
std::string nameOf(T value) {
  if constexpr (std::is_same_v<T, std::optional<Metric>>)
    return value ? nameOf(*value) : "";
  else
    return std::string(namesOf(value)[static_cast<std::size_t>(value)]);
}

template <HasNames T>
T fromName(std::string_view name) {
  static constexpr auto names = namesOf(T{});
  const auto found = std::ranges::find(names, name);
  if (name.empty() && std::is_same_v<T, std::optional<Metric>>)
    return {};
  if (found == names.end())
    throw std::runtime_error("unknown value '" + std::string(name) + "'");
  return static_cast<T>(static_cast<std::size_t>(found - names.begin()));
}

constexpr auto fieldsOf(const Series*) {
  return std::tuple{field("phase", &Series::phase),
                    field("metric", &Series::metric),
                    field("unit", &Series::unit),
                    field("higher_is_better", &Series::higherIsBetter),
                    field("precision", &Series::precision),
                    laterField("judged", &Series::isJudged),
                    laterField("tick", &Series::tickSeconds, "s")};
}

constexpr auto fieldsOf(const Failure*) {
  return std::tuple{field("message", &Failure::message), field("stderr_tail", &Failure::errorTail),
                    field("reproduce", &Failure::reproduce)};
}

/// Without `readings` and `failure`, which each format nests in its own way.
constexpr auto fieldsOf(const Sample*) {
  return std::tuple{field("task", &Sample::task),
                    field("case", &Sample::caseIndex),
                    field("step", &Sample::step),
                    field("head", &Sample::head),
                    field("mode", &Sample::mode),
                    field("round", &Sample::round),
                    field("shard", &Sample::shard),
                    field("input_hash", &Sample::inputHash),
                    field("rank", &Sample::rank),
                    field("machine", &Sample::machine),
                    field("machine_key", &Sample::machineKey),
                    field("cores", &Sample::cores),
                    field("subject", &Sample::subject),
                    field("status", &Sample::status),
                    field("started", &Sample::started, "s since 1970"),
                    laterField("gpus", &Sample::gpus),
                    laterField("retried", &Sample::isRetried),
                    laterField("shared_file", &Sample::sharedFile),
                    laterField("writes", &Sample::writes),
                    laterField("fits_cache", &Sample::fitsCache)};
}

constexpr auto fieldsOf(const Subject*) {
  return std::tuple{field("name", &Subject::name),
                    field("commit", &Subject::commit),
                    laterField("variant", &Subject::variant),
                    laterField("title", &Subject::title),
                    laterField("author", &Subject::author),
                    laterField("date", &Subject::date, "s since 1970"),
                    laterField("depth", &Subject::depth),
                    laterField("build_key", &Subject::buildKey),
                    laterField("build_error", &Subject::buildError),
                    laterField("build_log", &Subject::buildLog),
                    laterField("settings", &Subject::settings),
                    laterField("sources", &Subject::sources)};
}

constexpr auto fieldsOf(const Binary*) {
  return std::tuple{field("subject", &Binary::subject), field("path", &Binary::path),
                    field("hash", &Binary::hash), laterField("role", &Binary::role)};
}

constexpr auto fieldsOf(const Workload*) {
  return std::tuple{field("name", &Workload::name),
                    field("input", &Workload::input),
                    field("command", &Workload::command),
                    field("size_unit", &Workload::unit),
                    field("bundled", &Workload::hasCompileStep),
                    field("executes", &Workload::hasRunStep),
                    field("judge_total", &Workload::judgeTotal),
                    field("cachegrind", &Workload::isSimulated),
                    field("metric", &Workload::metric),
                    field("threshold", &Workload::threshold, "fraction"),
                    field("min_samples", &Workload::minSamples),
                    field("max_samples", &Workload::maxSamples),
                    field("pairing", &Workload::pairing),
                    field("cores", &Workload::cores),
                    field("timeout", &Workload::timeoutSeconds, "s"),
                    laterField("gpus", &Workload::gpus),
                    laterField("compile_target", &Workload::compileTarget),
                    laterField("run_target", &Workload::runTarget),
                    laterField("focus_phase", &Workload::focusPhase),
                    laterField("focus_metric", &Workload::focusMetric),
                    laterField("more_cores", &Workload::mayUseMoreCores),
                    laterField("wall_timers", &Workload::hasWallTimers),
                    laterField("instrument", &Workload::instrument),
                    laterField("memory_threshold", &Workload::memoryThreshold, "fraction"),
                    laterField("judge_memory", &Workload::judgeMemory),
                    laterField("project", &Workload::isProject)};
}

constexpr auto fieldsOf(const Case*) {
  return std::tuple{field("workload", &Case::workload),
                    field("size", &Case::size),
                    field("file", &Case::file),
                    field("shards", &Case::shards),
                    field("startup", &Case::startup),
                    laterField("usual_spread", &Case::usualSpread),
                    laterField("usual_drift", &Case::usualDrift),
                    laterField("usual_freedom", &Case::usualFreedom)};
}

constexpr auto fieldsOf(const Machine*) {
  return std::tuple{field("host", &Machine::host),
                    field("key", &Machine::key),
                    field("cpu", &Machine::cpu),
                    field("packages", &Machine::packages),
                    field("cores", &Machine::cores),
                    field("threads", &Machine::threads),
                    field("memory", &Machine::memoryBytes, "B"),
                    field("kernel", &Machine::kernel),
                    field("counters", &Machine::counters),
                    laterField("gpu", &Machine::gpu),
                    laterField("gpu_driver", &Machine::gpuDriver)};
}

constexpr auto fieldsOf(const Header*) {
  return std::tuple{field("id", &Header::id),
                    field("suite", &Header::suite),
                    field("suite_path", &Header::suitePath),
                    field("suite_text", &Header::suiteText),
                    field("irfarm_version", &Header::version),
                    field("fingerprint", &Header::fingerprint),
                    field("started", &Header::started, "s since 1970"),
                    field("finished", &Header::finished, "s since 1970"),
                    field("complete", &Header::complete),
                    laterField("purpose", &Header::purpose),
                    laterField("repository", &Header::repository),
                    laterField("suite_hash", &Header::suiteHash),
                    laterField("narrow", &Header::isNarrow)};
}

constexpr auto fieldsOf(const Function*) {
  return std::tuple{field("name", &Function::name), field("kind", &Function::kind)};
}

constexpr auto fieldsOf(const Stack*) {
  return std::tuple{field("caller", &Stack::caller), field("function", &Stack::function)};
}

constexpr auto fieldsOf(const StackCount*) {
  return std::tuple{field("case", &StackCount::caseIndex),
                    field("step", &StackCount::step),
                    field("head", &StackCount::head),
                    field("subject", &StackCount::subject),
                    field("round", &StackCount::round),
                    field("stack", &StackCount::stack),
                    field("samples", &StackCount::samples),
                    field("seconds", &StackCount::seconds, "s"),
                    field("kernel", &StackCount::isKernel),
                    field("registers", &StackCount::registers),
                    field("local_bytes", &StackCount::localBytes, "B")};
}

constexpr auto fieldsOf(const Profiles*) {
  return std::tuple{field("functions", &Profiles::functions), field("stacks", &Profiles::stacks),
                    field("stack_counts", &Profiles::counts)};
}

/// The tables that are known before the first sample.
constexpr auto fieldsOf(const Run*) {
  return std::tuple{field("subjects", &Run::subjects), field("binaries", &Run::binaries),
                    field("workloads", &Run::workloads), field("cases", &Run::cases)};
}

} // namespace irfarm::model
