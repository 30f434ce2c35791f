#include "harness/define/generate/generate.h"
#include "harness/define/suite/limits.h"
#include "harness/define/suite/sections.h"
#include "harness/define/suite/variables.h"

#include <algorithm>
#include <fmt/format.h>
#include <limits>
#include <set>

namespace irfarm::suite {
namespace {

/// What TOML's integers and the store's columns hold.
constexpr std::uint64_t maxWhole = std::numeric_limits<std::int64_t>::max();

Names workloadKeys() {
  Names keys{"name",    "generator", "generate",     "files",        "compile_commands",
             "sizes",   "shards",    "seed",         "params",       "suffix",
             "command", "check",     "phases",       "warmup",       "cores",
             "gpus",    "target",    "stop_after",   "compile_args", "run_args",
             "measure", "prepare",   "keep_workdir", "counters",     "replicas"};
  keys.insert(keys.end(), measureKeys().begin(), measureKeys().end());
  return keys;
}

Measure readOverrides(const Table& table, MeasureSettings settings) {
  settings = readMeasure(table, settings);
  if (const std::optional<Table> nested = table.table("measure")) {
    nested->allowOnly(measureKeys());
    for (const std::string& key : measureKeys())
      if (table.has(key) && nested->has(key))
        nested->complain(key, "set both in the workload and in its measure table; keep one");
    settings = readMeasure(*nested, settings);
    checkSampleRange(*nested, settings.measure);
  }
  checkSampleRange(table, settings.measure);
  return settings.measure;
}

std::vector<std::uint64_t> readSizes(const Table& table) {
  std::set<std::uint64_t> sizes;
  if (const Node* list = table.find("sizes")) {
    if (oneOrMany(*list).empty())
      table.complain("sizes", "the list is empty");
    for (const Node& item : oneOrMany(*list))
      table.attempt(item, [&] { sizes.insert(toWhole(item, 1, maxWhole)); });
  }
  return {sizes.begin(), sizes.end()};
}

std::string toSuffix(const Node& value) {
  const std::string suffix = toText(value);
  if (suffix.find_first_of("/*{") != std::string::npos)
    throw InputError(R"(expected the end of a file's name, such as ".mlir")");
  return suffix.empty() || suffix.starts_with('.') ? suffix : "." + suffix;
}

void readParams(const Table& table, WorkloadSpec& workload) {
  if (const std::optional<Table> params = table.table("params"))
    for (const Node& entry : params->entries())
      if (checkVariableName(*params, entry))
        params->attempt(entry, [&] { workload.params[entry.key] = toText(entry); });
}

void readGenerator(const Table& table, WorkloadSpec& workload) {
  const generate::FamilyInfo* family =
      table.read("generator", [](const Node& value) { return &generate::family(toText(value)); })
          .value_or(nullptr);
  if (!family)
    return;
  workload.generator = family->name;
  workload.suffix = family->suffix;
  table.require("sizes", fmt::format("missing; list how many {} to generate, as in "
                                     "sizes = [1000, 2000, 4000]",
                                     family->unit));

  // Each part is tried alone first, so that a complaint lands on the right line.
  generate::ShardSpec request{.family = family->name, .seed = workload.seed};
  bool isValid = true;
  for (const auto& [name, value] : workload.params) {
    request.params = {{name, value}};
    isValid &= table.table("params")->attempt(name, [&] { generate::validate(request); });
  }
  request.params = isValid ? workload.params : generate::Params();
  if (isValid && family->name == "shape")
    workload.suffix = generate::suffixOf(request);
  request.shards = workload.shards;
  for (const std::uint64_t size : workload.sizes) {
    request.size = size;
    table.attempt("sizes", [&] { generate::validate(request); });
  }
}

void checkOneSource(const Table& table) {
  Names sources;
  for (const char* key : {"generator", "generate", "files", "compile_commands"})
    if (table.has(key) || table.isMisspelt(key))
      sources.emplace_back(key);
  if (sources.empty())
    table.complain("workloads",
                   "no input; set one of generator, generate, files or compile_commands");
  else if (sources.size() > 1 && sources[0] != "files" && table.has(sources[0]) &&
           table.has(sources[1]))
    table.complain(
        sources[1],
        fmt::format("a workload has one kind of input, and this one also sets {}", sources[0]));
}

void readInput(const Table& table, const Suite& suite, WorkloadSpec& workload) {
  checkOneSource(table);
  workload.sizes = readSizes(table);
  workload.shards = table.count("shards", 1).value_or(1);
  workload.seed =
      table.read("seed", [](const Node& value) { return toWhole(value, 0, maxWhole); }).value_or(0);
  readParams(table, workload);

  if (table.has("generator")) {
    readGenerator(table, workload);
  } else if (table.has("generate")) {
    workload.generate = table.command("generate");
    if (mentions(workload.generate, "size") || mentions(workload.command, "size"))
      table.require("sizes",
                    "missing; list the values of {size}, as in sizes = [1000, 2000, 4000]");
    if (!table.has("sizes"))
      workload.sizes = {1};
  } else if (table.has("files") || table.has("compile_commands")) {
    workload.files = readInputFiles(table, suite.folder, workload.replicas);
    for (const char* key : {"sizes", "suffix"})
      if (table.has(key))
        table.complain(key, "applies to generated inputs; each file is one case, used as it is");
    if (workload.shards > 1)
      table.complain("shards", "applies to generated inputs; a file cannot be cut");
  }
  workload.suffix = table.read("suffix", toSuffix).value_or(workload.suffix);
}

void readBundled(const Table& table, WorkloadSpec& workload) {
  if (table.has("phases") && workload.phases != "irfarm" && !table.isMisspelt("command"))
    table.complain("phases", "without a command, the bundled compiler runs and reports \"irfarm\" "
                             "phases; add a command, or remove this key");
  workload.phases = "irfarm";
  table.choose("target", {"auto", "host", "cuda", "simt"}, workload.target);
  const Names phases{"parse", "verify", "deabstract", "dispatch", "schedule", "codegen", "link"};
  if (const std::optional<std::size_t> index = table.choice("stop_after", phases))
    workload.stopAfter = phases[*index];
  workload.compileArgs = table.arguments("compile_args");
  workload.runArgs = table.arguments("run_args");
  const bool canRun = workload.generate.empty() &&
                      (workload.generator.empty() || generate::family(workload.generator).runnable);
  if (table.has("replicas") && (!canRun || table.has("stop_after")))
    table.complain("replicas", "this workload is only compiled, so there is nothing to replicate");
}

void checkOwnCommand(const Table& table, const WorkloadSpec& workload) {
  for (const char* key : {"target", "stop_after", "compile_args", "run_args", "replicas"})
    if (table.has(key))
      table.complain(key, "applies to the bundled compiler, but this workload has its own command");
  if (workload.reader() && workload.reader()->source == readers::Source::MetricsFile &&
      !workload.command.empty() && !mentions(workload.command, "metrics"))
    table.complain("phases",
                   fmt::format("\"{}\" reads the file {{metrics}}; pass that in the command",
                               workload.phases));
}

/// Names the key that rules a duet out, since `pairing` itself may come from `[measure]`.
void checkDuet(const Table& table, const WorkloadSpec& workload) {
  for (const auto& [key, message] : judge::refuseDuet(circumstancesOf(workload)))
    table.complain(key == "gpus" && workload.gpus == 0 ? "target" : key, message);
}

void readWorkdir(const Table& table, WorkloadSpec& workload) {
  workload.keepsWorkdir = table.read("keep_workdir", toBoolean).value_or(false);
  if (workload.keepsWorkdir && !mentions(workload.command, "workdir"))
    table.complain("keep_workdir", "the command does not use {workdir}");
  // The first execution in a new folder does other work than the later ones.
  if (workload.keepsWorkdir)
    workload.warmup = std::max(workload.warmup, 1U);
}

void readCounters(const Table& table, WorkloadSpec& workload) {
  if (const std::optional<Table> counters = table.table("counters"))
    for (const Node& entry : counters->entries())
      counters->choose(entry.key, {"lower", "higher", "neither"},
                       workload.counters.emplace_back(entry.key, Direction::Neither).second);
  // A longer pattern is the more specific.
  std::ranges::sort(workload.counters, {}, [](const auto& each) {
    return std::pair(-std::ssize(each.first), each.first);
  });
}

void checkDeviceMetric(const Table& table, const WorkloadSpec& workload) {
  if (workload.measure.metric != metrics::device)
    return;
  if (workload.target == Target::Host || workload.target == Target::Simt)
    table.complain("target", R"(metric = "device" is a GPU's time; use "cuda" or "auto")");
  if (!workload.command.empty() && (workload.phases != "irfarm" || workload.gpus == 0))
    table.complain("command", R"(metric = "device" needs gpus = 1 or more, and phases = "irfarm" )"
                              "with a device_s in some phase");
}

} // namespace

judge::Circumstances circumstancesOf(const WorkloadSpec& workload) {
  return {.pairing = workload.measure.pairing,
          .judgesWall = workload.measure.metric->inDuet == model::InDuet::Invalid,
          .hasWallTimers = workload.reader() && workload.reader()->hasOnlyWallTimers,
          .cores = workload.cores.value_or(1),
          .usesGpu = workload.gpus > 0 || workload.target == Target::Cuda};
}

WorkloadSpec readWorkload(const Table& table, const Suite& suite, const MeasureSettings& defaults) {
  table.allowOnly(workloadKeys());
  table.require("name", "every workload needs one");
  WorkloadSpec workload{{.measure = readOverrides(table, defaults),
                         .prepare = table.command("prepare"),
                         .check = table.command("check"),
                         .warmup = table.count("warmup", 0).value_or(0)}};
  workload.name = table.name("name").value_or("");
  workload.command = table.command("command");
  workload.cores = table.count("cores", 1);
  workload.gpus = table.count("gpus", 0).value_or(0);
  workload.replicas = static_cast<std::uint32_t>(
      table.read("replicas", [](const Node& value) { return toWhole(value, 1, limits::replicas); })
          .value_or(1));
  readInput(table, suite, workload);
  Names formats{"none"};
  for (const readers::Reader& reader : readers::allReaders())
    formats.push_back(reader.name);
  if (const std::optional<std::size_t> index = table.choice("phases", formats); index > 0)
    workload.phases = formats[*index];
  if (table.has("command"))
    checkOwnCommand(table, workload);
  else
    readBundled(table, workload);
  readWorkdir(table, workload);
  readCounters(table, workload);
  checkDuet(table, workload);
  checkDeviceMetric(table, workload);
  checkCommands(table, workload, suite.subjects);
  return workload;
}

} // namespace irfarm::suite
