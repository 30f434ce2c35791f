#include "harness/define/suite/sections.h"
#include "harness/define/suite/variables.h"

#include <algorithm>
#include <fmt/format.h>

namespace irfarm::suite {
namespace {

constexpr std::string_view sizeOfFile = "{size} has no value in a workload of files";

Variables withParams(Variables variables, const WorkloadSpec& workload) {
  for (const auto& [name, value] : workload.params)
    variables[name] = Value{{value}};
  return variables;
}

/// Why `word` cannot be expanded for every subject, or nothing.
std::optional<std::string> findFault(const std::string& word, const Variables& common,
                                     const std::vector<SubjectSpec>& subjects) {
  std::string firstFault;
  std::vector<std::string> failing;
  for (const SubjectSpec& subject : subjects) {
    try {
      expand({word}, subject.vars, common);
    } catch (const InputError& error) {
      if (failing.empty())
        firstFault = error.what();
      failing.push_back(subject.name);
    }
  }
  if (failing.empty())
    return std::nullopt;
  if (failing.size() == subjects.size())
    return firstFault;
  return fmt::format("for subject '{}': {}", fmt::join(failing, "', '"), firstFault);
}

void checkWords(const Table& table, std::string_view key, const WorkloadSpec& workload,
                const Variables& common, const std::vector<SubjectSpec>& subjects) {
  const Node* list = table.find(key);
  if (!list)
    return;
  for (const Node& word : list->children) {
    if (!workload.files.empty() && mentions({word.text}, "size"))
      table.complain(word, sizeOfFile);
    else if (const std::optional<std::string> fault = findFault(word.text, common, subjects))
      table.complain(word, *fault);
  }
}

/// A list variable may be empty, and leave a command without a program.
void checkProgram(const Table& table, std::string_view key, const Command& command,
                  const SubjectSpec& subject) {
  const auto isEmptyList = [&](const std::string& word) {
    if (!word.starts_with('{') || !word.ends_with('}'))
      return false;
    const auto found = subject.vars.find(word.substr(1, word.size() - 2));
    return found != subject.vars.end() && found->second.items.empty();
  };
  if (!command.empty() && std::ranges::all_of(command, isEmptyList))
    table.complain(key, fmt::format("is empty for subject '{}'", subject.name));
}

} // namespace

void checkCommands(const Table& table, const WorkloadSpec& workload,
                   const std::vector<SubjectSpec>& subjects) {
  // One input serves every subject, so its generator sees nothing of theirs.
  Variables shared;
  for (const char* name : {"size", "seed", "shard", "shards", "suite_dir"})
    shared[name] = Value{{""}};
  table.checkVariables("generate", withParams(shared, workload));

  for (const char* key : {"command", "prepare", "check"})
    checkWords(table, key, workload, withParams(builtInVariables(), workload), subjects);
  for (const char* key : {"compile_args", "run_args"})
    checkWords(table, key, workload, builtInVariables(), subjects);

  for (const SubjectSpec& subject : subjects) {
    checkProgram(table, "command", workload.command, subject);
    checkProgram(table, "prepare", workload.prepare, subject);
    checkProgram(table, "check", workload.check, subject);
    for (const auto& [name, value] : workload.params)
      if (subject.vars.contains(name))
        table.complain("params", fmt::format("'{}' is also a var of subject '{}'; rename one", name,
                                             subject.name));
    if (!table.has("command") && !workload.files.empty() &&
        (mentions(subject.compileArgs, "size") || mentions(subject.runArgs, "size")))
      table.complain("files",
                     fmt::format("{}, but subject '{}' uses it", sizeOfFile, subject.name));
  }
}

} // namespace irfarm::suite
