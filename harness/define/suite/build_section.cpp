#include "harness/base/support/files.h"
#include "harness/base/support/quantities.h"
#include "harness/define/suite/sections.h"
#include "harness/define/suite/variables.h"

#include <fmt/format.h>

namespace irfarm::suite {
namespace {

std::string withHome(std::string path) {
  if (const char* home = std::getenv("HOME"); home && path.starts_with("~/"))
    path.replace(0, 1, home);
  return path;
}

fs::path toPath(const Node& value, const fs::path& folder, std::string_view kind) {
  const std::string text = expandWord(toText(value), {{"suite_dir", Value{{folder}}}});
  if (value.kind != Node::Kind::Text || text.empty())
    throw InputError(fmt::format("expected the path of a {}", kind));
  return (folder / withHome(text)).lexically_normal();
}

std::vector<fs::path> readInputs(const Table& table, const fs::path& folder) {
  std::vector<fs::path> paths;
  if (const Node* inputs = table.find("inputs"))
    for (const Node& item : oneOrMany(*inputs))
      table.attempt(item, [&] {
        paths.push_back(toPath(item, folder, "file"));
        if (std::error_code unknown; !fs::is_regular_file(paths.back(), unknown))
          throw InputError(fmt::format("{} is not a file", paths.back().string()));
      });
  return paths;
}

} // namespace

Build readBuild(const Table& table, const fs::path& folder) {
  table.allowOnly({"repo", "command", "timeout", "cache", "cache_size", "incremental", "env",
                   "toolchain", "inputs"});
  table.require("command", "[build] needs one, which installs a revision into {prefix}");
  Build build{.repo = table.name("repo").value_or("."), .command = table.command("command")};
  build.timeoutSeconds = table.timeout("timeout").value_or(build.timeoutSeconds);
  build.cache =
      table.read("cache", [&](const Node& value) { return toPath(value, folder, "folder"); })
          .value_or(fs::path());
  build.cacheBytes =
      table.read("cache_size", [](const Node& value) { return parseBytes(toText(value)); })
          .value_or(build.cacheBytes);
  build.isIncremental = table.read("incremental", toBoolean).value_or(false);
  build.inputs = readInputs(table, folder);

  Variables variables{{"suite_dir", Value{{folder}}}};
  table.attempt("repo", [&] { build.repo = withHome(expandWord(build.repo, variables)); });
  if (const std::optional<Table> env = table.table("env"))
    build.env = readEnv(*env, variables);
  const Command toolchain = table.command("toolchain");
  table.attempt("toolchain", [&] { build.toolchain = expand(toolchain, variables); });
  for (const char* name : {"source", "build_dir", "prefix", "jobs"})
    variables[name] = Value{{""}};
  table.checkVariables("command", variables);
  return build;
}

} // namespace irfarm::suite
