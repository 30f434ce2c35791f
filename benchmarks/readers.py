"""What ten times the input costs each reader, in the shapes that could make it quadratic."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rig import Command, Result, Rig, call, usage_of

LIMIT_GROWTH = 20  # Sorting, and caches that stop fitting, add to 10. Quadratic would be 100.
LEAST_SECONDS = 0.03  # Under this, what is left after start-up is noise.

STORE = Path(__file__).resolve().parents[1] / "harness/cli/tests/stores/format-1"
WORKLOAD = '[[workloads]]\nname = "w"\ngenerate = ["true"]\n'


@dataclass(frozen=True)
class Inputs:
    """Each shape writes an input of `count` parts, and returns the command that reads it."""

    irfarm: Path
    folder: Path
    count: int

    def each(self, template: str) -> Iterator[str]:
        return (template.replace("#", str(number)) for number in range(self.count))

    def write(self, name: str, *parts: str | Iterable[str]) -> Path:
        path = self.folder / name
        with path.open("w") as file:
            for part in parts:
                file.writelines([part] if isinstance(part, str) else part)
        return path

    def plan(self, *suite: str | Iterable[str]) -> Command:
        return [self.irfarm, "run", self.write("suite.toml", *suite), "--dry-run"]

    def workloads(self) -> Command:
        return self.plan(self.each(WORKLOAD.replace('"w"', '"w#"') + 'command = ["true"]\n'))

    def subjects(self) -> Command:
        workloads = (WORKLOAD.replace('"w"', f'"{n}"') + 'command = ["{v}"]\n' for n in range(20))
        return self.plan(self.each('[[subjects]]\nname = "s#"\nvars.v = "true"\n'), workloads)

    def variables(self) -> Command:
        subject = '[[subjects]]\nname = "s"\n[subjects.vars]\n'
        command = WORKLOAD + 'command = ["true"'
        return self.plan(subject, self.each("v# = [1]\n"), command, self.each(', "{v#}"'), "]")

    def compile_commands(self) -> Command:
        entry = '{"directory": ".", "file": "db.json", "command": "cc -DN=# -c db.json"}'
        self.write("db.json", "[", self.each(entry + ",\n"), entry, "]")
        return self.plan('[[workloads]]\nname="w"\ncompile_commands="db.json"\ncommand=["true"]')

    def profile(self) -> Command:
        profile = self.write("profile.toml", "extra = [", self.each('"--a#",'), "]")
        suite = self.write("suite.toml", WORKLOAD, 'command = ["true"]')
        return [self.irfarm, "submit", suite, "--cluster", profile, "--dry-run"]

    def report(self, phases: str, start: str, row: str, end: str) -> Command:
        self.write("report", start, self.each(row + "\n"), end)
        target = ">&2" if phases == "mlir-timing" else "> {metrics}"
        keys = f'command = ["sh", "-c", "cat report {target}"]\nphases = "{phases}"\n'
        suite = self.write("suite.toml", WORKLOAD, keys, "max_samples = 1")
        return [self.irfarm, "run", suite, "--store", "store"]

    def imported(self, start: str, row: str, end: str = "") -> Command:
        path = self.write("input", start, self.each(row + "\n"), end)
        return [self.irfarm, "import", path, "--subject", "s", "--store", "store"]

    def columns(self) -> Command:
        rows = ("a,1" + ",x" * self.count + "\n" for _ in range(500))
        path = self.write("input", "workload,value", self.each(",c#"), "\n", rows)
        return [self.irfarm, "import", path, "--subject", "s", "--store", "store"]

    def journal(self) -> Command:
        (source,) = STORE.glob("*.journal")
        lines = source.read_text().splitlines(keepends=True)
        self.write(source.name, lines, (lines[-1] for _ in range(self.count)))
        return [self.irfarm, "export", "--store", self.folder]

    def compiled(self, *source: str | Iterable[str]) -> Command:
        module = self.folder / "module.irm"
        path = self.write("module.mlir", *source)
        call([self.irfarm.with_name("irfarm-compile"), path, "-o", module, "--target", "host"])
        return [self.irfarm.with_name("irfarm-run"), module, "--function", "f0"]

    def module(self) -> Command:
        body = "{ %a = arith.constant # : i32\n return %a : i32 }\n"
        return self.compiled(self.each("func.func @f#() -> i32 " + body))

    def npy(self) -> Command:
        header = f"{{'descr': '>f4', 'fortran_order': True, 'shape': ({self.count}, 1000)}}\n"
        with (self.folder / "a.npy").open("wb") as file:
            file.write(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode())
            file.truncate(file.tell() + 4000 * self.count)
        return [*self.compiled("func.func @f0(%a: tensor<?x?xf32>) { return }"), "--input=@a.npy"]


Shape = Callable[[Inputs], Command]
Layout = tuple[str, str, str]  # The start, each row, and the end.


def listed(start: str, row: object) -> Layout:
    text = json.dumps(row)
    return start, text + ",", text + "]}"


METRICS = listed('{"phases": [', {"name": "p#", "cpu_s": 0.5})
TRACE = listed('{"traceEvents": [', {"ph": "X", "name": "p#", "ts": 1, "dur": 2})
BENCHMARKS = listed('{"benchmarks": [', {"name": "b#", "cpu_time": 1, "real_time": 2})
TIMING = ("Wall Time ----Name----\n", "0.5 (1%) p#", "1 (100%) Total")
TIMES = ('{"results": [{"command": "a", "times": [', "1.#,", "1]}]}")


def csv(header: str, row: str) -> Shape:
    return lambda inputs: inputs.imported(header + "\n", row)


# Each with its smaller count.
SHAPES: dict[str, tuple[Shape, int]] = {
    "suite, workloads": (Inputs.workloads, 2000),
    "suite, subjects": (Inputs.subjects, 100),
    "suite, variables": (Inputs.variables, 10_000),
    "compile_commands, entries of one file": (Inputs.compile_commands, 4000),
    "cluster profile, options": (Inputs.profile, 8000),
    "irfarm report, phases": (lambda inputs: inputs.report("irfarm", *METRICS), 5000),
    "mlir-timing, passes": (lambda inputs: inputs.report("mlir-timing", *TIMING), 5000),
    "time-trace, events": (lambda inputs: inputs.report("time-trace", *TRACE), 5000),
    "google-benchmark, names": (
        lambda inputs: inputs.report("google-benchmark", *BENCHMARKS),
        3000,
    ),
    "CSV, values": (csv("workload,value,unit", "a,1.#,ms"), 30_000),
    "CSV, workloads": (csv("workload,value,unit", "w#,1,ms"), 10_000),
    "CSV, phases": (csv("workload,phase,value,unit", "a,p#,1,ms"), 15_000),
    "CSV, commits": (csv("workload,commit,value,unit", "a,c#,1,ms"), 15),
    "CSV, columns": (Inputs.columns, 1600),
    "Google Benchmark import, names": (lambda inputs: inputs.imported(*BENCHMARKS), 8000),
    "hyperfine import, times": (lambda inputs: inputs.imported(*TIMES), 30_000),
    "journal, lines": (Inputs.journal, 1000),
    "module, functions": (Inputs.module, 3000),
    ".npy, rows in column-major order": (Inputs.npy, 2000),
}


def cost(rig: Rig, shape: Shape, count: int) -> tuple[float, float]:
    """User CPU seconds, and peak resident megabytes."""
    folder = rig.new_folder("reader")
    usage = usage_of(shape(Inputs(rig.irfarm, folder, count)), folder)
    return usage.user_seconds, usage.megabytes


def growth(rig: Rig, runs: int) -> Iterator[Result]:
    """Each reader's CPU time after start-up, and peak memory, at one and ten times the input."""
    for name, (shape, usual) in SHAPES.items():
        count = rig.scaled(usual)
        idle, small, large = (
            min(cost(rig, shape, size) for _ in range(runs)) for size in (1, count, 10 * count)
        )
        time = max(large[0] - idle[0], LEAST_SECONDS) / max(small[0] - idle[0], LEAST_SECONDS)
        memory = large[1] / small[1]
        yield Result(
            f"{name}, {count} to {10 * count}",
            f"{time:.1f}x the time ({large[0]:.2f} s), {memory:.1f}x the memory "
            f"({large[1]:.0f} MB)",
            f"{LIMIT_GROWTH}x",
            max(time, memory) < LIMIT_GROWTH,
        )
