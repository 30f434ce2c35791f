"""Whether the right function is named, and what that and shrinking cost."""

import json
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rig import ROOT, Command, Job, Result, Rig, RigError, Table, call, cpu_seconds, exactly
from verdicts import totals

SOURCE = ROOT / "compiler/deabstract/promote.cpp"
FUNCTION = "promoteSlots"
LOOP = "for (volatile long step = 0; step < {}L; step = step + 1) {{}}"
SLOWDOWN = 0.02
SIZE = 6000
BUDGET_SECONDS = 30


def build_compiler(rig: Rig, steps: int) -> Path:
    """irfarm-compile as the build makes it, with a loop of so many steps in one function."""
    build, folder = rig.irfarm.parent.parent, rig.new_folder("build")
    text, found = re.subn(
        rf"(?m)^\S.* {FUNCTION}\(.*\{{$", rf"\g<0>{LOOP.format(steps)}", SOURCE.read_text()
    )
    if found != 1:
        raise RigError(f"{SOURCE} does not define {FUNCTION}")
    (folder / "planted.cpp").write_text(text)
    lines = call(["ninja", "-C", build, "-t", "commands", "irfarm-compile"]).splitlines()
    compiling = next(line for line in lines if line.endswith(str(SOURCE))).split(" -MD ")[0]
    own = shlex.quote(str(folder))
    linking = lines[-1].replace("-o bin/irfarm-compile", f"{own}/planted.o -o {own}/compile")
    script = f'cd "$0" && {compiling} -c {own}/planted.cpp -o {own}/planted.o && {linking}'
    call(["sh", "-c", script, build])
    return folder / "compile"


def line_of(program: Path, path: Path) -> list[str]:
    return [str(program), str(path), "--threads", "1", "--stop-after", "deabstract"]


def job_of(rig: Rig, programs: list[Path], path: Path, measure: Table | None = None) -> Job:
    subjects = [
        {"name": name, "vars": {"line": line_of(program, path)}}
        for name, program in zip(("base", "head"), programs, strict=True)
    ]
    workload = {"name": "w", "files": [path], "command": ["{line}"], "threshold": "1%", "cores": 1}
    return rig.job("causes", [{**workload, **(measure or {})}], subjects)


def first_cause(report: Any) -> str:
    causes = [each["causes"] for each in report["findings"] if each["causes"]]
    return str(causes[0][0]["function"]) if causes else ""


def run_explained(job: Job) -> tuple[str, float]:
    """The first cause, and the time from the first profile to the end, which takes one core."""
    command: Command = [job.irfarm, "run", job.suite, "--store", job.store]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        starts = [time.monotonic() for line in process.stdout or () if b"profiling" in line]
    return first_cause(job.compare()), time.monotonic() - starts[0] if starts else 0


def explain_anyway(job: Job) -> str:
    job.run(None)
    options: Command = ["--store", job.store, "--only", "w", "--format", "json"]
    return first_cause(json.loads(call([job.irfarm, "explain", "base", "head", *options])))


def perf_diff(rig: Rig, lines: list[list[str]], rounds: int) -> str:
    """The symbol whose own share grew most."""
    files = [rig.new_folder("perf") / "perf.data" for _ in lines]
    for line, file in zip(lines, files, strict=True):
        script = f"for round in $(seq {rounds}); do {shlex.join(line)}; done"
        call(["perf", "record", "-N", "-e", "cpu-clock", "-o", file, "sh", "-c", script])
    rows = re.findall(r"(\+[\d.]+)%\s+\[.\] (.*)", call(["perf", "diff", "-s", "symbol", *files]))
    return str(max(rows, key=lambda row: float(row[0]))[1]).strip()


def slots_input(rig: Rig) -> Path:
    path = rig.new_folder("input") / "in.mlir"
    call([rig.irfarm, "generate", "slots", "--size", str(rig.scaled(SIZE)), "-o", path])
    return path


def planted(rig: Rig, runs: int) -> Iterator[Result]:
    """2% more time in one function of the bundled compiler."""
    path, steps = slots_input(rig), 15_000_000
    base, head = build_compiler(rig, 0), build_compiler(rig, steps)
    # Twice, since a large change is measured only roughly.
    for _ in range(2):
        trial = job_of(rig, [base, head], path, exactly(18))
        call([rig.irfarm, "run", trial.suite, "--store", trial.store, "--no-explain"])
        total = totals(trial.compare()["cases"])[0]
        steps = round(steps * SLOWDOWN / (total["ratio"] - 1))
        head = build_compiler(rig, steps)
    jobs = [job_of(rig, [base, head], path) for _ in range(runs)]
    rounds = round(BUDGET_SECONDS / 2 / total["base"])
    lines = [line_of(base, path), line_of(head, path)]
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(run_explained, jobs))
        peer = list(pool.map(lambda _: perf_diff(rig, lines, rounds), range(max(runs // 10, 1))))
    right, costs = sum(FUNCTION in name for name, _ in found), [cost for _, cost in found]
    ratio = statistics.median(totals(job.compare()["cases"])[0]["ratio"] for job in jobs)
    yield Result(
        f"{ratio - 1:+.1%} on {total['base'] * 1000:.0f} ms",
        f"named first in {right} of {runs}, in {statistics.median(costs):.0f} s and at most "
        f"{max(costs):.0f} s; others: {[name for name, _ in found if FUNCTION not in name]}; "
        f"perf diff: {sum(FUNCTION in name for name in peer)} of {len(peer)}",
        f"19 of 20 within {BUDGET_SECONDS} s",
        20 * right >= 19 * runs and max(costs) <= BUDGET_SECONDS,
    )


def copies(rig: Rig, runs: int) -> Iterator[Result]:
    """`explain` on two copies of the bundled compiler."""
    path, original = slots_input(rig), rig.irfarm.with_name("irfarm-compile")
    programs = [Path(shutil.copy(original, rig.new_folder("copy"))) for _ in range(2)]
    jobs = [job_of(rig, programs, path) for _ in range(runs)]
    with ThreadPoolExecutor(2) as pool:
        quiet = list(pool.map(explain_anyway, jobs)).count("")
    yield Result("copies", f"no cause in {quiet} of {runs}", "19 of 20", 20 * quiet >= 19 * runs)


def releases(rig: Rig, runs: int) -> Iterator[Result]:
    """Two regressions between Debian's stripped releases of mlir-opt."""
    for family, option, old, wanted in (
        ("branches", "--convert-scf-to-cf", 16, "RewriterBase::splitBlock"),
        ("carried-values", "--canonicalize", 19, "RemoveDuplicateSuccessorInputUses"),
    ):
        path = rig.new_folder("input") / "in.mlir"
        call([rig.irfarm, "generate", family, "--size", "2000", "-o", path])
        lines = [[f"mlir-opt-{release}", option, str(path)] for release in (old, 22)]
        command: Command = [rig.irfarm, "ab", *map(shlex.join, lines), "--format", "json"]
        names = [first_cause(json.loads(call(command, (0, 1)))) for _ in range(runs)]
        measured = f"{names}; perf diff: {perf_diff(rig, lines, 3)}"
        yield Result(option, measured, wanted, all(wanted in name for name in names))


def shrinking(rig: Rig, runs: int) -> Iterator[Result]:
    """One slow function among 300, beside mlir-reduce with a fixed limit on time as its test."""
    folder = rig.new_folder("shrink")
    path, small, test = folder / "in.mlir", folder / "small.mlir", folder / "test.sh"
    with path.open("w") as file:
        for number in range(300):
            size = 2000 if number == 171 else 5 + number % 10
            text = call([rig.irfarm, "generate", "branches", "--size", str(size)])
            file.write(text.split("\n", 1)[1].replace("@branches", f"@f{number}"))
    lines = [f"mlir-opt-{release} --convert-scf-to-cf {{input}}" for release in (16, 22)]

    def describe(seconds: float) -> str:
        text = small.read_text()
        return f"{text.count('func.func')} functions, {text.count('scf.if')} ifs, {seconds:.0f} s"

    limit = cpu_seconds(lines[1].format(input=path).split()) / 2
    slow = f"timeout {limit:.2f} {lines[1].format(input='$1')} -o {folder}/out"
    test.write_text(f"#!/bin/sh\n{slow}\n[ $? != 124 ]\n")
    test.chmod(0o755)
    tree = f"--reduction-tree=traversal-mode=0 test={test}"
    # It aborts when its test gives two answers on one input, and may go on for hours.
    reducer: Command = ["timeout", "-s", "INT", "120", "mlir-reduce-22", path, tree, "-o", small]
    seconds = cpu_seconds(reducer, (0, 124, -signal.SIGABRT))
    peer = describe(seconds) if small.exists() else f"no result after {seconds:.0f} s"
    for _ in range(runs):
        seconds = cpu_seconds([rig.irfarm, "shrink", path, *lines, "-o", small])
        is_alone = re.findall(r"@f\d+", small.read_text()) == ["@f171"]
        measured = f"{describe(seconds)} of CPU time; mlir-reduce: {peer}"
        yield Result("shrinking", measured, "that one, within 60 s", is_alone and seconds <= 60)
