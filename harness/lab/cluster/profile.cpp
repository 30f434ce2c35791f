#include "harness/lab/cluster/profile.h"

#include "harness/base/support/bounded_file.h"
#include "harness/base/support/quantities.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/table.h"
#include "harness/lab/cluster/scratch.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace irfarm::cluster {
namespace {

using suite::Node;
using suite::Table;
using suite::toLine;

constexpr std::size_t maxBytes = 1 << 20;
constexpr std::uint64_t maxRanks = 1'000'000;

/// M, M:S, H:M:S, D-H, D-H:M or D-H:M:S.
std::optional<double> slurmSeconds(std::string_view text) {
  const std::vector<std::string_view> halves = split(text, '-');
  const std::vector<std::string_view> fields = split(halves.back(), ':');
  const std::optional<std::uint32_t> days =
      halves.size() == 2 ? parseNumber<std::uint32_t>(halves[0]) : 0;
  if (halves.size() > 2 || fields.size() > 3 || !days)
    return std::nullopt;
  double seconds = *days * 86400.0;
  double unit = halves.size() == 2 || fields.size() == 3 ? 3600 : 60;
  for (const std::string_view field : fields) {
    const std::optional<std::uint32_t> number = parseNumber<std::uint32_t>(field);
    if (!number)
      return std::nullopt;
    seconds += *number * std::exchange(unit, unit / 60);
  }
  return seconds;
}

/// Slurm, too, rounds up.
std::uint64_t toMinutes(const Node& value) {
  const std::string text = lowerCase(toLine(value));
  if (text == "unlimited" || text == "infinite")
    return 0;
  std::optional<double> seconds = slurmSeconds(text);
  if (!seconds && (text.empty() || !std::isalpha(static_cast<unsigned char>(text.back()))))
    throw InputError(fmt::format(
        R"('{}' is not a time limit; write it like "90m", "1:30:00" or "2-12:00:00")", text));
  if (!seconds)
    seconds = parseDuration(text);
  if (*seconds > 1e9)
    throw InputError(fmt::format(R"('{}' is over 30 years; write "unlimited")", text));
  return static_cast<std::uint64_t>(std::ceil(*seconds / 60));
}

std::uint64_t toMiB(const Node& value) {
  const std::string text = toLine(value);
  if (const std::optional<std::uint32_t> bare = parseNumber<std::uint32_t>(text))
    return *bare;
  return (parseBytes(text) + (1 << 20) - 1) >> 20;
}

std::string toGpus(const Node& value) {
  std::string text = toLine(value);
  if (text.find(':') == std::string::npos) {
    const std::uint64_t count = suite::toWhole(value, 0, maxRanks);
    return count == 0 ? "" : std::to_string(count);
  }
  for (const std::string_view kind : split(text, ','))
    if (const auto parts = split(kind, ':');
        parts.size() != 2 || !isMadeOf(parts[0], "_-.+") || !parseNumber<std::uint32_t>(parts[1]))
      throw InputError(fmt::format(R"('{}' is not a count of GPUs, such as 4 or "a100:4")", text));
  return text;
}

void readModules(const Table& root, Profile& profile) {
  const Node* modules = root.find("modules");
  if (!modules)
    return;
  for (const Node& item : suite::oneOrMany(*modules))
    root.attempt(item, [&] {
      // `module` evaluates its own output, so quoting alone would not keep a name from the shell.
      const std::string name = toLine(item);
      if (!isMadeOf(name, "_-+./@:=,") || name.starts_with('-'))
        throw InputError(fmt::format(
            R"('{}' is not a module's name; write a list such as ["gcc/13", "openmpi"])", name));
      profile.modules.push_back(name);
    });
}

void readLauncher(const Table& root, Profile& profile) {
  const Node* value = root.find("launcher");
  if (value && value->isScalar() && trim(value->text).find(' ') == std::string_view::npos) {
    root.choose("launcher", {"mpirun", "srun"}, profile.launcher);
  } else if (value) {
    profile.launcher = Profile::Launcher::Custom;
    profile.customLauncher = root.command("launcher");
  }
}

void refuseReserved(std::string_view option) {
  if (option == "--wrap")
    throw InputError("--wrap would replace the batch script");
  if (option == "--time" || option.starts_with("-t"))
    throw InputError("set the limit with the key `time`, from which the job takes its deadline");
}

/// "--qos=high", "--qos high" or "-C gpu", as people copy them from a batch script.
std::vector<std::string> toOption(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of("= "), text.size());
  const std::string name(text.substr(0, end));
  if (!name.starts_with('-') || name.find_first_not_of('-') == std::string::npos)
    throw InputError(fmt::format(R"('{}' is not an option of sbatch, such as "--qos=high")", text));
  refuseReserved(name);
  if (end == text.size())
    return {name};
  std::string_view value = trim(text.substr(end + 1));
  if (value.size() >= 2 && (value.front() == '"' || value.front() == '\'') &&
      value.back() == value.front())
    value = value.substr(1, value.size() - 2);
  else if (value.starts_with("--") || value.find(" --") != std::string_view::npos)
    throw InputError(fmt::format("'{}' holds several options; make each an item of a list", text));
  if (name.starts_with("--"))
    return {name + "=" + std::string(value)};
  return name.size() == 2 ? std::vector{name, std::string(value)} : std::vector{std::string(text)};
}

void readExtra(const Table& root, Profile& profile) {
  const Node* extra = root.find("extra");
  if (!extra)
    return;
  std::string bare; // The item before, if it was an option without a value: ["--qos", "high"].
  for (const Node& item : suite::oneOrMany(*extra))
    root.attempt(item, [&] {
      const std::string line = toLine(item);
      const std::string text(trim(line.substr(line.starts_with("#SBATCH ") ? 8 : 0)));
      if (const std::string name = std::exchange(bare, ""); !name.empty() && text[0] != '-') {
        profile.extra.back() = toOption(fmt::format("{} {}", name, text));
        return;
      }
      profile.extra.push_back(toOption(text));
      if (text.find_first_of("= ") == std::string::npos)
        bare = text;
    });
}

} // namespace

Profile loadProfile(const fs::path& path) {
  suite::Problems problems(path.string());

  const Node document =
      suite::parseDocument(readBoundedText(path, maxBytes, "a cluster profile"), problems);
  const Table root(document, problems);
  root.allowOnly({"partition", "account", "nodes", "ranks_per_node", "gpus_per_node", "memory",
                  "time", "modules", "launcher", "scratch", "extra", "requeues"});
  const auto toCount = [](const Node& value) {
    return static_cast<std::uint32_t>(suite::toWhole(value, 1, maxRanks));
  };
  const auto toScratch = [](const Node& value) {
    std::string text = toLine(value);
    if (!text.empty())
      splitScratch(text);
    return text;
  };
  Profile profile{.partition = root.read("partition", toLine).value_or(""),
                  .account = root.read("account", toLine).value_or(""),
                  .nodes = root.read("nodes", toCount),
                  .ranksPerNode = root.read("ranks_per_node", toCount),
                  .gpusPerNode = root.read("gpus_per_node", toGpus).value_or(""),
                  .memoryMiB = root.read("memory", toMiB),
                  .minutes = root.read("time", toMinutes),
                  .scratch = root.read("scratch", toScratch).value_or("")};
  profile.requeues = root.count("requeues", 0).value_or(profile.requeues);
  readModules(root, profile);
  readLauncher(root, profile);
  readExtra(root, profile);
  if (!problems.empty())
    problems.raise();
  return profile;
}

} // namespace irfarm::cluster
