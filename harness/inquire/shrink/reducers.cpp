#include "harness/inquire/shrink/reducers.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"
#include "harness/inquire/shrink/patience.h"
#include "harness/inquire/shrink/reducer_process.h"

#include <fmt/format.h>

namespace irfarm::shrink {
namespace {

/// C-Vise's own order would spend its first minutes on small things.
constexpr std::string_view functionPasses = R"({"first": [
  {"pass": "line_markers"}, {"pass": "blank"},
  {"pass": "clangbinarysearch", "arg": "remove-unused-function"},
  {"pass": "clangbinarysearch", "arg": "replace-function-def-with-decl"},
  {"pass": "clangbinarysearch", "arg": "remove-unused-function"},
  {"pass": "lines", "arg": "0"}], "main": [], "last": []})";

/// `name` on PATH, and then its versioned forms there, newest first.
std::vector<fs::path> findOnPath(const std::string& name) {
  std::map<unsigned, fs::path, std::greater<>> releases;
  const std::string path = searchPath();
  for (const std::string_view folder : split(path, ':')) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored))
      if (const std::string file = entry.path().filename(); file.starts_with(name + "-"))
        if (const auto release = parseNumber<unsigned>(file.substr(name.size() + 1)))
          releases.try_emplace(*release, entry.path());
  }
  std::vector<fs::path> found{name};
  for (const auto& [release, program] : releases)
    found.push_back(program);
  return found;
}

std::vector<fs::path> findPrograms(const std::string& name,
                                   const std::array<std::string, 2>& commands) {
  std::vector<fs::path> places;
  for (const std::string& command : commands)
    if (const auto program = findProgram(std::string(split(trim(command), ' ').front())))
      places.push_back(fs::canonical(*program).replace_filename(name));
  std::ranges::copy(findOnPath(name), std::back_inserter(places));
  std::vector<fs::path> programs;
  for (const fs::path& place : places)
    if (const auto program = findProgram(place))
      if (std::ranges::none_of(
              programs, [&](const fs::path& known) { return fs::equivalent(known, *program); }))
        programs.push_back(fs::absolute(*program));
  return programs;
}

std::vector<std::string> argumentsFor(Language language, Depth depth, const std::string& input) {
  const std::string test = ReducerProcess::testProgram;
  if (language == Language::Mlir)
    return {input, "--opt-reduction-pass=opt-pass=symbol-dce test=" + test,
            "--reduction-tree=traversal-mode=0 test=" + test, "-o", "reduced.mlir"};
  // The passes that every release since 14 has, and that remove rather than rewrite.
  if (language == Language::Llvm)
    return {input, "--test=" + test, "--max-pass-iterations=1",
            std::string("--delta-passes=function-bodies,functions,global-variables") +
                (depth == Depth::Functions ? ""
                                           : ",metadata,attributes,global-initializers,aliases,"
                                             "basic-blocks,instructions,arguments")};
  // Its test may wait for several executions, each of which has a limit of its own.
  std::vector<std::string> arguments{"--n", "1", "--tidy", "--skip-key-off", "--timeout", "86400"};
  if (depth == Depth::Functions)
    arguments.insert(arguments.end(), {"--pass-group-file", "passes.json"});
  arguments.insert(arguments.end(), {test, input});
  return arguments;
}

/// llvm-reduce adds comments, and orders of uses, which become invalid once a use is cut. It also
/// keeps those that the input had, and then they may matter.
std::string withoutAdditions(const std::string& candidate, bool keepsOrders) {
  std::string text;
  for (std::string_view line : split(candidate, '\n')) {
    if (line.starts_with("; ModuleID") ||
        (!keepsOrders &&
         (line.starts_with("; uselistorder") || trim(line).starts_with("uselistorder"))))
      continue;
    if (const std::size_t comment = line.find(" ; preds = %"); comment != std::string_view::npos)
      line = trim(line.substr(0, comment));
    text.append(line).push_back('\n');
  }
  return std::string(trim(text)) + '\n';
}

} // namespace

Reducers::Reducers(Language language, const std::array<std::string, 2>& commands, fs::path fileName,
                   double patienceSeconds)
    : language(language), fileName(std::move(fileName)), patienceSeconds(patienceSeconds) {
  const auto [name, package] = language == Language::Mlir
                                   ? std::pair("mlir-reduce", "mlir-22-tools")
                               : language == Language::Llvm ? std::pair("llvm-reduce", "llvm-22")
                                                            : std::pair("cvise", "cvise");
  programs = findPrograms(name, commands);
  if (programs.empty())
    throw InputError(fmt::format("shrinking this input takes {}, which is neither on PATH nor "
                                 "beside the commands' programs; Debian has it in the package {}",
                                 name, package));
}

std::string Reducers::reduce(Search& search, Depth depth) {
  std::string firstFailure;
  for (; !programs.empty(); programs.erase(programs.begin())) {
    const std::string failure = reduceWith(programs.front(), search, depth);
    if (failure.empty())
      return "";
    if (firstFailure.empty())
      firstFailure = programs.front().string() + " " + failure;
  }
  return firstFailure;
}

std::string Reducers::reduceWith(const fs::path& program, Search& search, Depth depth) const {
  const std::size_t weight = search.best().weight;
  ReducerProcess process(fileName, search.best().text);
  if (language == Language::C)
    writeFile(process.folder() / "passes.json", functionPasses);
  process.start(program, argumentsFor(language, depth, fileName), search.measurer.secondsLeft());
  const bool hasOrders = search.best().text.find("uselistorder") != std::string::npos;
  Patience patience(search, patienceSeconds);
  for (bool isFirst = true; auto candidate = process.next(); isFirst = false) {
    if (language == Language::Llvm)
      candidate = withoutAdditions(*candidate, hasOrders);
    const bool passes = isFirst ? search.offerAgain(*candidate) : search.offer(*candidate);
    if (isFirst && !passes)
      return "prints the input in a form that a command refuses, or that is not slow.";
    if (patience.isSpent())
      return "";
    process.answer(passes);
  }
  if (search.measurer.secondsLeft() <= 0)
    throw BudgetSpent();
  // They crash now and then, and what they found until then is as good.
  return search.best().weight < weight ? "" : process.failure();
}

} // namespace irfarm::shrink
