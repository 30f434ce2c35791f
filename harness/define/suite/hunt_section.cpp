#include "harness/base/support/text.h"
#include "harness/define/generate/shapes/shape.h"
#include "harness/define/suite/sections.h"
#include "harness/define/suite/variables.h"

#include <fmt/format.h>

namespace irfarm::suite {
namespace {

void checkCommand(const Table& table, const char* key, const Suite& suite, bool takesPass) {
  const Command command = table.command(key);
  if (command.empty())
    return;
  if (!mentions(command, "input"))
    table.complain(key, "must hold {input}, where the program to compile goes");
  if (mentions(command, "pass") != takesPass)
    table.complain(key, takesPass ? R"(must hold {pass}, as in "-passes={pass}" or "--{pass}")"
                                  : "runs without a pass, so it cannot hold {pass}");
  Variables common = builtInVariables();
  common["pass"] = Value{{""}};
  for (const SubjectSpec& subject : suite.subjects)
    if (!table.attempt(key, [&] { expand(command, subject.vars, common); }))
      break;
}

std::vector<std::string> readPasses(const Table& table) {
  std::vector<std::string> passes;
  if (const Node* list = table.find("passes")) {
    if (oneOrMany(*list).empty())
      table.complain("passes", "the list is empty; leave it out for all that the tool lists");
    for (const Node& item : oneOrMany(*list))
      table.attempt(item, [&] {
        if (std::string pass = toLine(item); std::ranges::count(passes, pass) == 0)
          passes.push_back(std::move(pass));
      });
  }
  return passes;
}

} // namespace

std::string findingName(const std::string& pass, const std::string& shape, std::uint64_t size) {
  return fmt::format("{}@{}@{}", pass, shape, size);
}

Command Hunt::commandFor(const std::string& pass) const {
  const std::string literal = replaced(replaced(pass, "{", "{{"), "}", "}}");
  Command words = command;
  for (std::string& word : words)
    word = replaced(std::move(word), "{pass}", literal);
  return words;
}

std::optional<WorkloadSpec> Hunt::workloadOf(const std::string& name) const {
  const std::vector<std::string_view> parts = split(name, '@');
  const std::uint64_t size = parseNumber<std::uint64_t>(parts.back()).value_or(0);
  if (parts.size() != 3 || size == 0)
    return std::nullopt;
  WorkloadSpec workload = idle;
  workload.name = name;
  workload.params["shape"] = parts[1];
  workload.suffix = generate::parseShape(parts[1]).suffix();
  workload.command = commandFor(std::string(parts[0]));
  workload.sizes = size < 8 ? std::vector{size} : std::vector{size / 4, size / 2, size};
  return workload;
}

Hunt readHunt(const Table& table, const Suite& suite, const Measure& measure) {
  table.allowOnly({"language", "command", "baseline", "passes", "cores", "timeout"});
  table.require("language", R"(missing; it is "llvm", "mlir", or "irf" for the bundled compiler)");
  table.require(
      "command",
      R"(missing; an example is ["opt", "-passes={pass}", "{input}", "-disable-output"])");
  const Names languages = generate::shapeLanguages();
  Hunt hunt{.language = languages[table.choice("language", languages).value_or(0)],
            .command = table.command("command"),
            .passes = readPasses(table)};
  hunt.hangSeconds = table.timeout("timeout").value_or(hunt.hangSeconds);
  checkCommand(table, "command", suite, true);
  checkCommand(table, "baseline", suite, false);

  const generate::Shape smallest{hunt.language, {"seq"}};
  hunt.idle = {{.measure = measure,
                .generator = "shape",
                .params = {{"shape", smallest.text()}},
                .suffix = smallest.suffix()}};
  hunt.idle.name = "hunt";
  hunt.idle.sizes = {1};
  hunt.idle.cores = table.count("cores", 1).value_or(1);
  hunt.idle.command = table.command("baseline");
  if (!table.has("baseline")) {
    std::ranges::copy_if(hunt.command, std::back_inserter(hunt.idle.command),
                         [](const std::string& word) { return !mentions({word}, "pass"); });
    if (mentions(hunt.command, "input") && !mentions(hunt.idle.command, "input"))
      table.complain(
          "command",
          "{pass} and {input} are in one word, so add `baseline`: the command without a pass");
  }
  return hunt;
}

} // namespace irfarm::suite
