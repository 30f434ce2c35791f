#include "harness/base/support/files.h"
#include "harness/base/support/secrets.h"
#include "harness/define/suite/sections.h"
#include "harness/define/suite/variables.h"

#include <fmt/format.h>

namespace irfarm::suite {
namespace {

std::optional<fs::path> readPrefix(const Table& table, const fs::path& folder) {
  return table.read("prefix", [&](const Node& value) {
    const std::string text = expandWord(toText(value), {{"suite_dir", Value{{folder}}}});
    if (text.empty())
      throw InputError("must not be empty");
    const fs::path prefix = (folder / text).lexically_normal();
    return prefix.has_filename() ? prefix : prefix.parent_path();
  });
}

Variables readVars(const Table& vars, const Variables& known) {
  Variables variables;
  for (const Node& entry : vars.entries()) {
    if (entry.key == "prefix" || !checkVariableName(vars, entry))
      continue;
    Value& value = variables[entry.key];
    value.isList = entry.kind == Node::Kind::List;
    // A bad item keeps its place, so that the commands that use it draw no further complaint.
    for (const Node& item : oneOrMany(entry)) {
      std::string& text = value.items.emplace_back();
      vars.attempt(item, [&] { text = expandWord(toText(item), known); });
    }
  }
  return variables;
}

} // namespace

std::map<std::string, std::string> readEnv(const Table& env, const Variables& known) {
  std::map<std::string, std::string> values;
  for (const Node& entry : env.entries())
    env.attempt(entry, [&] {
      if (entry.key.empty() || entry.key.find('=') != std::string::npos ||
          entry.key.find('\0') != std::string::npos)
        throw InputError("not the name of an environment variable");
      values[entry.key] = expandWord(toText(entry), known);
      secrets::addVariable(entry.key, values[entry.key]);
    });
  return values;
}

bool checkVariableName(const Table& table, const Node& entry) {
  return table.attempt(entry, [&] {
    if (builtInVariables().contains(entry.key))
      throw InputError(
          fmt::format("{{{}}} is a built-in variable; choose another name", entry.key));
    if (!isVariableName(entry.key))
      throw InputError("a variable's name has letters, digits, _ and -, and starts with a letter");
  });
}

SubjectSpec readSubject(const Table& table, const fs::path& folder, const fs::path& defaultPrefix,
                        bool isFixed) {
  table.allowOnly({"name", "vars", "env", "prefix", "compile_args", "run_args"});
  table.require("name", "every subject needs one");
  SubjectSpec subject{.name = table.name("name").value_or(""),
                      .prefix = readPrefix(table, folder).value_or(defaultPrefix),
                      .compileArgs = table.arguments("compile_args"),
                      .runArgs = table.arguments("run_args")};

  const std::optional<Table> vars = table.table("vars");
  if (vars && vars->has("prefix")) {
    if (table.has("prefix"))
      vars->complain("prefix", "set both in vars and as a key of the subject; keep one");
    subject.prefix = readPrefix(*vars, folder).value_or(subject.prefix);
  }
  if (isFixed)
    subject.prefix = defaultPrefix;
  const Variables known{{"suite_dir", Value{{folder}}}, {"prefix", Value{{subject.prefix}}}};
  if (vars)
    subject.vars = readVars(*vars, known);
  if (const std::optional<Table> env = table.table("env"))
    subject.env = readEnv(*env, known);

  Variables variables = subject.vars;
  variables.insert(builtInVariables().begin(), builtInVariables().end());
  table.checkVariables("compile_args", variables);
  table.checkVariables("run_args", variables);
  return subject;
}

} // namespace irfarm::suite
