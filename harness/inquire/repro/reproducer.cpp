#include "harness/inquire/repro/reproducer.h"

#include "harness/base/support/error.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/report/markdown.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>

namespace irfarm::repro {
namespace {

constexpr std::uintmax_t mostCopiedBytes = 64 << 20;
constexpr double versionSeconds = 10;

constexpr std::string_view timing = R"sh(
cd "$(dirname "$0")" || exit
TIMEFORMAT='%R s, with %U s of user time and %S s of system time'
for ((round = 0; round < ${ROUNDS:-3}; ++round)); do
  for side in SIDES; do
    rm -rf out && mkdir -p out/work && "prepare_$side" || exit
    printf '%s: ' "$side"
    { time "run_$side" >out/log 2>&1; } 2>&1 || { tail out/log >&2; exit 1; }
  done
done
rm -rf out
)sh";

bool isMachineCode(const fs::path& path) {
  std::string start(4, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\177ELF";
}

bool isLocal(const std::string& text) { return report::markdown::withoutLocalPaths(text) != text; }

/// Without those that only tell the preprocessor what to do.
suite::Command compilerArguments(const suite::Command& arguments) {
  suite::Command kept;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::initializer_list<std::string_view> flags{
        "-I", "-D", "-U", "-isystem", "-iquote", "-include", "-idirafter"};
    const auto* flag = std::ranges::find_if(
        flags, [&](std::string_view each) { return arguments[at].starts_with(each); });
    if (flag == flags.end())
      kept.push_back(arguments[at]);
    else if (arguments[at] == *flag)
      ++at;
  }
  return kept;
}

std::string outputOf(const plan::Invocation& invocation, const std::string& purpose,
                     double seconds) {
  const ProcessResult result = runProcess({.arguments = invocation.argv,
                                           .folder = invocation.folder,
                                           .environment = invocation.env,
                                           .timeoutSeconds = seconds});
  if (!result.succeeded())
    throw InputError(fmt::format("{} {}: {}", purpose, result.ending(), endOf(result.error, 500)));
  return result.output;
}

} // namespace

Reproducer::Reproducer(const plan::Experiment& experiment, std::uint32_t caseIndex,
                       model::Step step, fs::path folder)
    : experiment(experiment), caseIndex(caseIndex), step(step), folder(std::move(folder)) {
  writeInput();
}

std::string Reproducer::sideName(std::uint32_t subject) const {
  return subject + 1 < experiment.subjects.size() ? "base" : "head";
}

plan::SampleSetup Reproducer::setupOf(std::uint32_t subject) const {
  return {.caseIndex = caseIndex,
          .step = step,
          .subject = subject,
          .input = inputPath,
          .folder = folder / "out",
          .artifact = folder / "out/output",
          .reference = reference,
          .workdir = folder / "out/work",
          .cores = experiment.run.workloadOf(experiment.run.cases[caseIndex]).cores};
}

void Reproducer::writeInput() {
  const suite::Procedure& workload = experiment.procedureOf(caseIndex);
  const std::optional<suite::InputFile> file = experiment.files[caseIndex];
  const bool runsInput = experiment.commandsOf(caseIndex, step, 0).hasReference();
  inputPath = folder / ("input" + (file ? file->path.extension().string() : workload.suffix));
  if (!workload.generator.empty()) {
    generate::emit(plan::shardSpecOf(experiment, caseIndex, 0),
                   openFile(inputPath, O_WRONLY | O_CREAT | O_EXCL).get());
    if (runsInput)
      reference = generate::writeReference(plan::shardSpecOf(experiment, caseIndex, 0), folder);
  } else if (!file) {
    writeFile(inputPath, outputOf(plan::generateCommand(experiment, caseIndex, 0), "the generator",
                                  suite::Measure().timeoutSeconds));
  } else if (isAnyOf(inputPath.extension().string(), {".c", ".cc", ".cpp", ".cxx", ".c++", ".C"}) &&
             std::ranges::count(plan::measuredCommand(experiment, setupOf(0)).argv, "-c") > 0) {
    preprocess(*file);
  } else {
    fs::copy_file(file->path, inputPath);
    reference = {file->call.function.empty() ? "main" : file->call.function, file->call.inputs};
    if (runsInput && (reference.inputs.empty() || workload.replicas > 1))
      throw InputError("a reproducer of running a program needs one replica, and `inputs` in its "
                       "entry of `files`");
  }
}

/// So that it needs none of the project's headers.
void Reproducer::preprocess(const suite::InputFile& file) {
  const TempFolder scratch;
  plan::SampleSetup setup = setupOf(0);
  setup.input = file.path;
  setup.folder = scratch.path();
  plan::Invocation invocation = plan::measuredCommand(experiment, setup);
  if (const auto output = std::ranges::find(invocation.argv, "-o");
      invocation.argv.end() - output >= 2)
    invocation.argv.erase(output, output + 2);
  invocation.argv.insert(
      invocation.argv.end(),
      {"-E", "-P", "-w", "-ffile-prefix-map=" + file.path.parent_path().string() + "=."});
  // A -D would put its secret into the text.
  for (std::string& word : invocation.argv)
    word = secrets::masked(word);
  std::string text = outputOf(invocation, "preprocessing it",
                              experiment.procedureOf(caseIndex).measure.timeoutSeconds);
  // Assertions in headers spell their paths out.
  for (std::size_t at = 0; (at = text.find("\"/", at)) != std::string::npos; ++at)
    if (const std::string path = text.substr(at + 1, text.find_first_of("\"\n", at + 1) - at - 1);
        isLocal(path))
      text.replace(at + 1, path.size(), fs::path(path).filename());
  writeFile(inputPath, text);
  experiment.files[caseIndex] = {.args = compilerArguments(file.args)};
}

std::string Reproducer::programWord(const fs::path& program, const std::string& word,
                                    std::uint32_t subject) {
  const auto others = std::ranges::count_if(
      programs, [&](const auto& each) { return each.first.first == subject; });
  const auto [place, isNew] = programs.try_emplace(
      {subject, program}, fmt::format("{}_PROGRAM{}", upperCase(sideName(subject)),
                                      others > 0 ? std::to_string(others + 1) : ""));
  const std::string& variable = place->second;
  if (isNew) {
    const model::Subject& owner = experiment.run.subjects[subject];
    const std::string meaning = fmt::format("{} of {}", program.filename().string(),
                                            owner.commit.empty() ? owner.name : owner.commit);
    values[variable] = program;
    if (isLocal(program)) {
      required[variable] = "the absolute path of " + meaning;
      settings += fmt::format("{0}=${{{0}:?}}\n", variable);
    } else {
      settings += fmt::format("{0}=${{{0}:-{1}}}\n", variable, shellQuote(word));
    }
  }
  return fmt::format("\"${}\"", variable);
}

std::string Reproducer::fileWord(const std::string& word, const fs::path& from) {
  if (const std::string own = folder.string() + '/'; word.find(own) != std::string::npos)
    return shellQuote(replaced(word, own, ""));
  // A file may follow an option's sign.
  const std::size_t start =
      word.starts_with('-') || word.starts_with('@') ? word.find_first_of("=@") + 1 : 0;
  const fs::path path = (from / word.substr(start)).lexically_normal();
  if (std::error_code ignored; !fs::is_regular_file(path, ignored) ||
                               fs::file_size(path) > mostCopiedBytes || !isLocal(path))
    return shellQuote(report::markdown::withoutLocalPaths(secrets::masked(word)));
  const auto [copy, isNew] = copies.try_emplace(
      path, fmt::format("files/{}-{}", copies.size() + 1, path.filename().string()));
  if (isNew) {
    const std::string bytes = readFile(path);
    fs::create_directories(folder / "files");
    writeFile(folder / copy->second,
              validUtf8(bytes) == bytes
                  ? report::markdown::withoutLocalPaths(secrets::masked(bytes))
                  : bytes);
    fs::permissions(folder / copy->second, fs::status(path).permissions());
  }
  return shellQuote(word.substr(0, start) + copy->second);
}

std::string Reproducer::lineOf(const plan::Invocation& invocation, std::uint32_t subject) {
  std::string line;
  // A subject's environment may hold secrets, so its values are never written.
  for (const auto& [name, value] : invocation.env) {
    if (!isMadeOf(name, "_"))
      throw InputError(fmt::format("a shell cannot set the variable '{}'", printable(name)));
    const std::string variable = upperCase(sideName(subject)) + "_" + name;
    if (values.emplace(variable, value).second) {
      required[variable] =
          fmt::format("{} as {} had it", name, experiment.run.subjects[subject].name);
      settings += fmt::format("{0}=${{{0}?}}\n", variable);
    }
    line += fmt::format("{}=\"${}\" ", name, variable);
  }
  const auto isVariable = [&](const std::string& word) {
    return std::ranges::any_of(experiment.subjects[subject].vars, [&](const auto& each) {
      return each.second.items == std::vector{word};
    });
  };
  for (const std::string& word : invocation.argv) {
    const bool mayBeProgram =
        &word == invocation.argv.data() || word.find('/') != std::string::npos || isVariable(word);
    const std::optional<fs::path> program =
        mayBeProgram ? plan::findProgram({{word}, invocation.folder, invocation.env})
                     : std::nullopt;
    const bool isTool =
        program && (isMachineCode(*program) ||
                    isWithin(*program, experiment.subjects[subject].prefix / "bin") ||
                    word.find('/') == std::string::npos);
    line += (isTool ? programWord(fs::absolute(*program).lexically_normal(), word, subject)
                    : fileWord(word, invocation.folder)) +
            ' ';
  }
  return std::string(trim(line));
}

void Reproducer::writeScript() {
  const suite::Command& prepare = experiment.procedureOf(caseIndex).prepare;
  std::string functions;
  for (std::uint32_t subject = 0; subject < experiment.subjects.size(); ++subject) {
    const plan::SampleSetup setup = setupOf(subject);
    std::string untimed;
    for (const suite::Command* command :
         {&prepare, &plan::commandsOf(experiment, setup).makesArtifact})
      if (!command->empty())
        untimed += (untimed.empty() ? "" : " && ") +
                   lineOf(plan::invoke(experiment, setup, *command), subject);
    functions += fmt::format("prepare_{0}() {{ {1}; }}\nrun_{0}() {{ {2}; }}\n", sideName(subject),
                             untimed.empty() ? "true" : untimed,
                             lineOf(plan::measuredCommand(experiment, setup), subject));
  }
  writeFile(folder / "run.sh",
            fmt::format(
                "#!/bin/bash\n# Times each side in turn. README.md says what to expect.\n{}\n{}{}",
                settings, functions,
                replaced(std::string(timing), "SIDES",
                         experiment.subjects.size() > 1 ? "base head" : "head")));
  fs::permissions(folder / "run.sh",
                  fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
}

std::optional<std::string> Reproducer::check() const {
  const suite::Measure& limits = experiment.procedureOf(caseIndex).measure;
  Process process{.arguments = {folder / "run.sh"},
                  .environment = values,
                  .timeoutSeconds = 4 * limits.timeoutSeconds};
  process.environment["ROUNDS"] = "1";
  const ProcessResult result = runProcess(process);
  removeTree(folder / "out");
  return result.succeeded() ? std::nullopt
                            : std::optional(result.ending() + ": " + endOf(result.error, 1000));
}

std::string Reproducer::versions() const {
  constexpr std::size_t mostLines = 4;
  std::string text;
  for (const auto& [key, variable] : programs) {
    const model::Subject& subject = experiment.run.subjects[key.first];
    text += fmt::format("{}: {}{}\n", variable, key.second.filename().string(),
                        subject.commit.empty() ? "" : " at " + subject.commit);
    // In a folder of its own, as a program that does not know the option may write something.
    const TempFolder scratch;
    const ProcessResult result = runProcess({.arguments = {key.second, "--version"},
                                             .folder = scratch.path(),
                                             .timeoutSeconds = versionSeconds});
    for (std::size_t count = 0; const std::string_view line : split(result.output, '\n'))
      if (result.succeeded() && !trim(line).empty() && count++ < mostLines)
        text += "  " + printable(trim(line).substr(0, 200)) + '\n';
  }
  return report::markdown::withoutLocalPaths(secrets::masked(text));
}

std::string Reproducer::measuredLine(std::uint32_t subject, const fs::path& scratch) const {
  if (experiment.subjects.size() < 2 || step == model::Step::Run ||
      !experiment.procedureOf(caseIndex).prepare.empty())
    throw InputError(
        "--shrink takes two subjects, and a case that only compiles, without `prepare`");
  plan::SampleSetup setup = setupOf(subject);
  setup.input = "{input}";
  setup.folder = setup.workdir = scratch / sideName(subject);
  fs::create_directory(setup.folder);
  const plan::Invocation invocation = plan::measuredCommand(experiment, setup);
  if (invocation.env.empty())
    return shellJoin(invocation.argv);
  // On a command line, other users could read a secret among these.
  std::string script;
  for (const auto& [name, value] : invocation.env)
    script += fmt::format("export {}={}\n", shellQuote(name), shellQuote(value));
  writeFile(setup.folder / "environment.sh", script + "exec \"$@\"\n");
  return "sh " + shellQuote((setup.folder / "environment.sh").string()) + " " +
         shellJoin(invocation.argv);
}

} // namespace irfarm::repro
