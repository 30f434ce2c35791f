#include "harness/build/recipe.h"

#include "harness/build/cache.h"
#include "harness/git/command.h"
#include "harness/suite/variables.h"
#include "harness/support/error.h"
#include "harness/support/hash.h"
#include "harness/support/text.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <set>
#include <unistd.h>

namespace irfarm::build {
namespace {

constexpr double probeSeconds = 120;

constexpr std::array toolVariables{"CC", "CXX", "FC", "CUDACXX", "CUDAHOSTCXX", "LD", "RUSTC"};
constexpr std::array flagVariables{"CFLAGS",
                                   "CXXFLAGS",
                                   "CPPFLAGS",
                                   "FFLAGS",
                                   "CUDAFLAGS",
                                   "LDFLAGS",
                                   "RUSTFLAGS",
                                   "CPATH",
                                   "C_INCLUDE_PATH",
                                   "CPLUS_INCLUDE_PATH",
                                   "LIBRARY_PATH",
                                   "CMAKE_PREFIX_PATH",
                                   "CMAKE_BUILD_TYPE",
                                   "CMAKE_GENERATOR",
                                   "CMAKE_TOOLCHAIN_FILE",
                                   "CUDA_HOME",
                                   "CUDA_PATH",
                                   "PKG_CONFIG_PATH",
                                   "LOADEDMODULES",
                                   "SPACK_ENV"};

/// A command may also name a file that it writes, such as a log, which must not change the key.
bool isScript(const fs::path& file) {
  constexpr std::array suffixes{".sh", ".bash",  ".zsh",   ".py",    ".pl",  ".rb",
                                ".mk", ".cmake", ".ninja", ".patch", ".diff"};
  return std::ranges::count(suffixes, file.extension().string()) > 0 ||
         file.filename() == "Makefile" || ::access(file.c_str(), X_OK) == 0;
}

/// The scripts outside the checkout that `words` name: whole, after `=`, or within a shell's line.
std::set<fs::path> scriptsIn(const suite::Command& words, const fs::path& suiteFolder) {
  std::set<fs::path> scripts;
  const std::string folder = suiteFolder / "";
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    std::vector<fs::path> named{word, word.substr(word.find('=') + 1)};
    for (std::size_t at = 0; (at = word.find(folder, at)) != std::string::npos; ++at)
      named.emplace_back(
          word.substr(at, word.find_first_of(" \t\n\"';&|)<>", at + folder.size()) - at));
    for (const fs::path& file : named)
      // The first argument is the script of an interpreter, whatever its name.
      if (std::error_code unknown; file.is_absolute() && fs::is_regular_file(file, unknown) &&
                                   (isScript(file) || (index == 1 && file == word)))
        scripts.insert(file);
  }
  return scripts;
}

std::string describeFile(const fs::path& file) {
  // A compiler may be executable without being readable.
  return ::access(file.c_str(), R_OK) == 0 ? fmt::format("{:016x}", hashFile(file)) : "unreadable";
}

std::string describeTools(const suite::Build& settings, const fs::path& suiteFolder) {
  Environment environment = settings.env;
  environment.merge(inheritedEnvironment());
  environment.emplace("PATH", searchPath());
  std::string text;
  std::set<std::string> tools{"cc", "c++", "cmake"};
  const auto describeVariable = [&](const char* name) {
    if (!environment[name].empty())
      text += fmt::format("variable {}={}\n", name, shellQuote(environment[name]));
  };
  std::ranges::for_each(flagVariables, describeVariable);
  for (const char* name : toolVariables) {
    describeVariable(name);
    // As in CC="ccache gcc -m32".
    for (std::string& word : git::records(environment[name], ' '))
      tools.insert(std::move(word));
  }
  for (const std::string& tool : tools)
    if (const std::optional<fs::path> program =
            findProgram(tool, environment["PATH"], suiteFolder)) {
      // The file may be only a wrapper, such as ccache or a Cray driver, so it is asked as well.
      Process probe{.arguments = {*program, "--version"},
                    .environment = settings.env,
                    .timeoutSeconds = probeSeconds};
      probe.environment["LC_ALL"] = "C";
      const std::string version = runProcess(probe).output;
      text += fmt::format("tool {} {} {}\n", tool, describeFile(*program),
                          printable(version.substr(0, version.find('\n'))));
    }
  return text;
}

std::string askToolchain(const suite::Build& settings, const fs::path& suiteFolder) {
  const ProcessResult result = runProcess({.arguments = settings.toolchain,
                                           .folder = suiteFolder,
                                           .environment = settings.env,
                                           .inherited = git::neutralEnvironment(),
                                           .timeoutSeconds = probeSeconds});
  if (!result.succeeded())
    throw InputError(fmt::format("the toolchain command of [build] {}: {}", result.ending(),
                                 printable(trim(result.error))));
  return result.output + result.error;
}

} // namespace

std::string describeRecipe(const suite::Build& settings, const fs::path& suiteFolder) {
  suite::Variables variables{{"suite_dir", suite::Value{{suiteFolder}}}};
  for (const char* name : {"source", "build_dir", "prefix", "jobs"})
    variables[name] = suite::Value{{fmt::format("{{{}}}", name)}};
  const suite::Command command = suite::expand(settings.command, variables);

  std::string text = fmt::format("command {}\n", shellJoin(command));
  for (const auto& [name, value] : settings.env)
    text += fmt::format("env {}={}\n", name, shellQuote(value));
  std::set<fs::path> files = scriptsIn(command, suiteFolder);
  files.insert(settings.inputs.begin(), settings.inputs.end());
  for (const fs::path& file : files)
    text += fmt::format("file {} {}\n", shellQuote(file.string()), describeFile(file));
  text += describeTools(settings, suiteFolder);
  if (!settings.toolchain.empty())
    text += fmt::format("toolchain {}\n", keyOf(askToolchain(settings, suiteFolder)));
  return text;
}

} // namespace irfarm::build
