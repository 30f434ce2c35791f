"""What it costs to find a slowdown of 1%, beside interleaved pairs and cachegrind."""

# The linters run without scipy.
# mypy: disable-error-code="import-not-found, import-untyped"

import contextlib
import math
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from rig import ROOT, Command, Job, Result, Rig, Table, call, children_seconds
from verdicts import ALARMS, tally, totals

OPS = 40_000
LOOP_MS = 200
SLOWDOWN = 1.01
FINE = {"threshold": "0.5%", "min_samples": 3, "max_samples": 400}
PEER_BUDGETS = (1, 3, 10)
# The usual rate of false alarms, and about irfarm's own.
PEER_LEVELS = (0.05, 0.001)


def copies_of(rig: Rig, program: Path) -> list[Path]:
    """One is written in small pieces, as linkers and installers do, and so is cached unalike."""
    content = program.read_bytes()
    copies = []
    for piece in (4096, len(content)):
        path = rig.new_folder("copy") / program.name
        with path.open("wb", buffering=0) as file:
            for start in range(0, len(content), piece):
                file.write(content[start : start + piece])
        path.chmod(0o755)
        copies.append(path)
    return copies


def compiler_line(rig: Rig, program: Path, ops: float) -> list[str]:
    path = rig.new_folder("input") / "in.mlir"
    call([rig.irfarm, "generate", "chains", "--size", str(round(ops * rig.scale)), "-o", path])
    return [str(program), "--mlir-disable-threading", str(path)]


def job_of(rig: Rig, lines: list[list[str]], measure: Table) -> Job:
    subjects = [
        {"name": name, "vars": {"line": line}}
        for name, line in zip(("base", "head"), lines, strict=True)
    ]
    workload = {"name": "w", "generate": ["echo"], "command": ["{line}"], **measure}
    return rig.job("headline", [workload], subjects)


def cpu_seconds(command: Command, scratch: Path) -> float:
    before = children_seconds()
    with (scratch / "output").open("w") as output:
        subprocess.run(command, stdout=output, stderr=output, check=True)
    return children_seconds() - before


@dataclass(frozen=True)
class Outcome:
    verdict: str
    executions: int
    cpu_seconds: float
    subject_seconds: float
    change: float


class Contest:
    """One subject on one core: "loop" is benchmarks/subject.cpp, and "compiler" is irfarm-opt."""

    def __init__(self, rig: Rig, subject: str) -> None:
        self.rig = rig
        self.subject = subject
        self.folder = rig.new_folder(subject)
        self.turn = 0

    @contextlib.contextmanager
    def sides(self, ratio: float) -> Iterator[list[list[str]]]:
        """Two commands, with new copies of the program. The second does `ratio` times the work."""
        is_loop = self.subject == "loop"
        program = self.rig.program if is_loop else self.rig.irfarm.with_name("irfarm-opt")
        self.turn += 1
        copies = copies_of(self.rig, program)[:: 1 if self.turn % 2 else -1]
        yield [
            [str(copy), "kib=16", *self.rig.costs(fixed=LOOP_MS * work)]
            if is_loop
            else compiler_line(self.rig, copy, OPS * work)
            for copy, work in zip(copies, (1, ratio), strict=True)
        ]
        for copy in copies:
            copy.unlink()

    def judge(self, ratio: float, store: Path | None) -> Outcome:
        with self.sides(ratio) as lines:
            job = job_of(self.rig, lines, FINE)
            if store:
                job.store.symlink_to(store)
            command: Command = [job.irfarm, "run", job.suite, "--store", job.store, "--no-explain"]
            cost = cpu_seconds(command, self.folder)
            (row,) = totals(job.compare()["cases"])
        executions = len(job.column("samples/round"))
        return Outcome(row["verdict"], executions, cost, row["base"], row["ratio"] - 1)

    def interleave(self, pairs: int) -> list[float]:
        """The logarithms of so many ratios of CPU time, in the order ABBA."""
        logs = []
        with self.sides(SLOWDOWN) as lines:
            for pair in range(pairs):
                order = (1, 0) if pair % 2 else (0, 1)
                times = {side: cpu_seconds(lines[side], self.folder) for side in order}
                logs.append(math.log(times[1] / times[0]))
        return logs

    def count_instructions(self) -> tuple[float, float]:
        """The ratio of cachegrind's counts, and its CPU time."""
        options = [
            "--tool=cachegrind",
            "--cache-sim=no",
            f"--cachegrind-out-file={self.folder}/out",
        ]
        counts, cost = [], 0.0
        with self.sides(SLOWDOWN) as lines:
            for line in lines:
                cost += cpu_seconds(["valgrind", *options, *line], self.folder)
                counts += re.findall(r"summary: (\d+)", (self.folder / "out").read_text())
        return int(counts[1]) / int(counts[0]), cost


def found_by_paired_test(trials: list[list[float]], pairs: int, level: float) -> tuple[int, int]:
    """Of the blocks of so many pairs, how many show the slowdown, and how many there are.

    It takes the better of two tests, each with false alarms at that level.
    """
    from scipy import stats

    blocks = [
        logs[start : start + pairs]
        for logs in trials
        for start in range(0, len(logs) - pairs + 1, pairs)
    ]
    tests: list[Callable[[list[float]], float]] = [
        lambda logs: stats.ttest_1samp(logs, 0, alternative="greater").pvalue,
        lambda logs: stats.wilcoxon(logs, alternative="greater").pvalue,
    ]
    return max(sum(test(logs) < level for logs in blocks) for test in tests), len(blocks)


def hold_contest(rig: Rig, subject: str, core: int, runs: int, most: int) -> list[Result]:
    """For a process of its own, which it binds to the core."""
    os.sched_setaffinity(0, {core})
    contest = Contest(rig, subject)
    history = rig.new_folder("history")
    kinds = {
        "1% more, in a new store": (SLOWDOWN, None),
        "1% more, with a history": (SLOWDOWN, history),
        "the same work, with a history": (1, history),
    }
    for _ in range(2):
        contest.judge(1, history)
    outcomes: dict[str, list[Outcome]] = {what: [] for what in kinds}
    for run in range(runs):
        for what, (ratio, store) in kinds.items():
            if store or run % 4 == 0:
                outcomes[what].append(contest.judge(ratio, store))

    results = []
    seconds = statistics.median(each.subject_seconds for each in outcomes[what])
    for what, seen in outcomes.items():
        verdicts = [each.verdict for each in seen]
        counts = sorted(each.executions for each in seen)
        change = statistics.median(each.change for each in seen)
        cost = statistics.mean(each.cpu_seconds for each in seen)
        is_same = kinds[what][0] == 1
        right = [
            each
            for each in seen
            if (each.verdict not in ALARMS if is_same else each.verdict == "regressed")
            and (is_same or each.executions <= most)
        ]
        results.append(
            Result(
                f"{subject} of {1000 * seconds:.0f} ms, {what}",
                f"{tally(verdicts)}; median {change:+.2%}; "
                f"executions: mean {statistics.mean(counts):.1f}, "
                f"19 in 20 within {counts[math.ceil(0.95 * len(seen)) - 1]}; "
                f"the whole job's CPU time is {cost / seconds:.0f} executions",
                "no alarm in 19 of 20" if is_same else f"19 of 20 within {most} executions",
                20 * len(right) >= 19 * len(seen),
            )
        )

    ours = round(statistics.mean(each.executions for each in outcomes["1% more, with a history"]))
    peer_trials = max(runs // 4, 1) if subject == "loop" else 1
    trials = [contest.interleave(PEER_BUDGETS[-1] * ours // 2) for _ in range(peer_trials)]
    for level in PEER_LEVELS:
        budgets = [times * ours for times in PEER_BUDGETS]
        found = {budget: found_by_paired_test(trials, budget // 2, level) for budget in budgets}
        results.append(
            Result(
                f"{subject}, interleaved pairs with p < {level}",
                ", ".join(
                    f"{n} of {of} in {budget} executions" for budget, (n, of) in found.items()
                ),
                "under 19 of 20 at our cost",
                20 * found[ours][0] < 19 * found[ours][1],
            )
        )
    ratio, cost = contest.count_instructions()
    return [
        *results,
        Result(
            f"{subject}, cachegrind",
            f"{ratio - 1:+.2%}, for the CPU time of {cost / seconds:.0f} executions",
            "more than ours",
            cost / seconds > ours,
        ),
    ]


def hold_contests(rig: Rig, runs: int, compiler_runs: int, most: int) -> Iterator[Result]:
    """Each has a core of its own. The loop stays in the first cache level, and disturbs no other.

    The compiler's runs are fewer, since each takes several times as long.
    """
    rig.costs(fixed=1)  # Calibrates once, for both.
    cores = sorted(os.sched_getaffinity(0))
    with ProcessPoolExecutor(min(2, len(cores))) as pool:
        contests = [
            pool.submit(hold_contest, rig, "loop", cores[0], runs, most),
            pool.submit(hold_contest, rig, "compiler", cores[-1], max(compiler_runs, 1), most),
        ]
        for contest in contests:
            yield from contest.result()


def quiet(rig: Rig, runs: int) -> Iterator[Result]:
    """Finding 1% on a core that nothing else uses, beside interleaved pairs and cachegrind."""
    return hold_contests(rig, runs, runs // 2, 10)


def loaded(rig: Rig, runs: int) -> Iterator[Result]:
    """The same while benchmarks/load.py runs a compiler on every core."""
    work = compiler_line(rig, rig.irfarm.with_name("irfarm-opt"), 4 * OPS)
    with contextlib.ExitStack() as stack:
        for core in os.sched_getaffinity(0):
            load: Command = [sys.executable, ROOT / "benchmarks/load.py", str(core), *work]
            stack.callback(stack.enter_context(subprocess.Popen(load)).terminate)
        yield from hold_contests(rig, runs, runs // 4, 40)
