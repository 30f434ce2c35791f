#include "harness/define/suite/suite.h"

namespace irfarm::suite {

std::string starterSuite() {
  return R"toml(# An irfarm suite. As it stands, it compares two levels of gzip on generated IR:
#
#   irfarm run THIS-FILE
#   irfarm compare fast thorough
#
# Put your compiler in gzip's place. docs/suites.md describes every key.

name = "starter"

# All optional, and a workload may override any of them.
[measure]
threshold = "2%"          # the smallest change that matters
max_samples = 12          # keeps this example short; remove it for real work
# metric = "cpu"          # cpu, wall, instructions or device
# timeout = "120s"
# memory_limit = "8GiB"

# The builds under test. The first is the baseline, and every other is paired with it.
[[subjects]]
name = "fast"
vars = { level = "-1" }
# vars = { level = "-1", opt = "mlir-opt-19", cc = "clang-19" }

[[subjects]]
name = "thorough"
vars = { level = "-6" }
# vars = { level = "-6", opt = "mlir-opt-22", cc = "clang-22" }

# A workload is inputs and a command. A command is a list of arguments, and no shell reads it.
[[workloads]]
name = "compress"
generator = "chains"      # `irfarm generate --list` shows the others
sizes = [100_000, 200_000]
command = ["gzip", "{level}", "-c", "{input}"]

# The examples below use the longer `vars` lines above.

# A real compiler, with the time of each pass:
# [[workloads]]
# name = "scf-to-cf"
# generator = "branches"
# sizes = [500, 1000, 2000, 4000]
# command = ["{opt}", "--convert-scf-to-cf", "--mlir-timing", "{input}", "-o", "{output}"]
# phases = "mlir-timing"

# Your own generator, which prints the input:
# [[workloads]]
# name = "templates"
# generate = ["python3", "gen.py", "{size}", "{seed}"]
# suffix = ".cpp"
# sizes = [100, 200, 400]
# command = ["{cc}", "-c", "{input}", "-o", "{output}"]

# Files, relative to this one:
# [[workloads]]
# name = "corpus"
# files = ["corpus/**/*.mlir", { path = "big.mlir", args = ["--inline"] }]
# command = ["{opt}", "{args}", "--canonicalize", "{input}", "-o", "{output}"]

# Every source file of a project, with its own flags:
# [[workloads]]
# name = "project"
# compile_commands = "build/compile_commands.json"
# command = ["{cc}", "{args}", "-c", "{input}", "-o", "{output}"]

# No command: irfarm's own compiler and runtime, where they are installed.
# [[workloads]]
# name = "tensors"
# generator = "tensors"
# sizes = [10, 20, 40]
)toml";
}

} // namespace irfarm::suite
