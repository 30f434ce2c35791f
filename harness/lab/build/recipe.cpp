#include "harness/lab/build/recipe.h"

#include "harness/base/support/error.h"
#include "harness/base/support/hash.h"
#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/variables.h"
#include "harness/lab/build/cache.h"
#include "harness/lab/git/command.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <fnmatch.h>
#include <set>
#include <unistd.h>

namespace irfarm::build {
namespace {

constexpr double probeSeconds = 120;

constexpr std::array toolVariables{"CC", "CXX", "FC", "CUDACXX", "CUDAHOSTCXX", "LD", "RUSTC"};

/// Patterns for variables that differ from one job, terminal or node to the next, as tokens may.
constexpr std::string_view passingVariables =
    "_ PWD OLDPWD SHLVL TMPDIR TMP TEMP HOST HOSTNAME MAIL "
    "TERM* COLORTERM NO_COLOR LS_COLORS COLUMNS LINES DISPLAY WINDOWID STY TMUX* SSH_* VSCODE_* "
    "XDG_SESSION_* XDG_RUNTIME_DIR DBUS_* INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID KRB5CCNAME "
    "SLURM* SRUN_* SBATCH_* PBS_* LSB_* LSF_* ENVIRONMENT "
    "CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK "
    "HYDRA_* HYDI_* MPI_LOCAL* MPIR_CVAR_* HFI_NO_BACKTRACE IPATH_NO_BACKTRACE OPAL_* "
    "GFORTRAN_UNBUFFERED_* "
    "GITHUB_* RUNNER_* ACTIONS_* CI_* GITLAB_* BUILDKITE_* JENKINS_* BUILD_ID BUILD_NUMBER "
    "BUILD_TAG BUILD_URL "
    "*TOKEN *JWT* *SECRET* *PASSWORD *ACCESS_KEY *ACCESS_KEY_ID *CREDENTIALS "
    "IRFARM_SUPERVIS* IRFARM_SCRATCH IRFARM_SILENCE IRFARM_CORE_LOCKS";

bool isPassing(const std::string& name) {
  static const std::vector<std::string> patterns = git::records(passingVariables, ' ');
  return std::ranges::any_of(patterns, [&](const std::string& each) {
    return ::fnmatch(each.c_str(), name.c_str(), 0) == 0;
  });
}

/// For -march=native.
std::string describeProcessor() {
  const std::string all = tryReadFile("/proc/cpuinfo").value_or("");
  std::string text;
  for (const std::string_view line : split(std::string_view(all).substr(0, all.find("\n\n")), '\n'))
    if (line.starts_with("model") || line.starts_with("CPU part"))
      text += line;
  return keyOf(text);
}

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

std::string describeTools(const suite::Build& settings, const fs::path& suiteFolder,
                          const Environment& lasting) {
  Environment environment = settings.env;
  environment.insert(lasting.begin(), lasting.end());
  environment.emplace("PATH", searchPath());
  std::string text;
  std::set<std::string> tools{"cc", "c++", "cmake"};
  for (const char* name : toolVariables)
    // As in CC="ccache gcc -m32".
    for (std::string& word : git::records(environment[name], ' '))
      tools.insert(std::move(word));
  for (const std::string& tool : tools)
    if (const std::optional<fs::path> program =
            findProgram(tool, environment["PATH"], suiteFolder)) {
      // The file may be only a wrapper, such as ccache or a Cray driver, so it is asked as well.
      Process probe{.arguments = {*program, "--version"},
                    .environment = settings.env,
                    .inherited = environmentWith(lasting),
                    .timeoutSeconds = probeSeconds};
      probe.environment["LC_ALL"] = "C";
      const std::string version = runProcess(probe).output;
      text += fmt::format("tool {} {} {}\n", tool, describeFile(*program),
                          printable(version.substr(0, version.find('\n'))));
    }
  return text;
}

std::string askToolchain(const suite::Build& settings, const fs::path& suiteFolder,
                         const Environment& lasting) {
  const ProcessResult result = runProcess({.arguments = settings.toolchain,
                                           .folder = suiteFolder,
                                           .environment = settings.env,
                                           .inherited = environmentWith(lasting),
                                           .timeoutSeconds = probeSeconds});
  if (!result.succeeded())
    throw InputError(fmt::format("the toolchain command of [build] {}: {}", result.ending(),
                                 printable(secrets::maskedLog(std::string(trim(result.error))))));
  return result.output + result.error;
}

} // namespace

Environment lastingEnvironment() {
  Environment environment = git::neutralEnvironment();
  std::erase_if(environment, [](const auto& each) { return isPassing(each.first); });
  return environment;
}

Environment environmentWith(Environment lasting) {
  for (const auto& [name, value] : git::neutralEnvironment())
    if (isPassing(name))
      lasting.emplace(name, value);
  return lasting;
}

std::string describeRecipe(const suite::Build& settings, const fs::path& suiteFolder,
                           const Environment& lasting) {
  suite::Variables variables{{"suite_dir", suite::Value{{suiteFolder}}}};
  for (const char* name : {"source", "build_dir", "prefix", "jobs"})
    variables[name] = suite::Value{{fmt::format("{{{}}}", name)}};
  const suite::Command command = suite::expand(settings.command, variables);

  std::string text =
      fmt::format("command {}\nprocessor {}\n", keyOf(shellJoin(command)), describeProcessor());
  for (const auto& [name, value] : settings.env)
    text += fmt::format("env {}={}\n", name, keyOf(value));
  for (const auto& [name, value] : lasting)
    text += fmt::format("variable {}={}\n", name, keyOf(value));
  std::set<fs::path> files = scriptsIn(command, suiteFolder);
  files.insert(settings.inputs.begin(), settings.inputs.end());
  for (const fs::path& file : files)
    text += fmt::format("file {} {}\n", shellQuote(file.string()), describeFile(file));
  text += describeTools(settings, suiteFolder, lasting);
  if (!settings.toolchain.empty())
    text += fmt::format("toolchain {}\n", keyOf(askToolchain(settings, suiteFolder, lasting)));
  return text;
}

} // namespace irfarm::build
