"""The CPU time that a right verdict on a small change costs, and what biases a duet."""

import bisect
import json
import math
import os
import statistics
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any

from rig import Command, Job, Result, Rig, RigError, Table, call, exactly
from verdicts import ALARMS, tally, totals

OPS = 40_000
SLOWDOWN = 1.01
FINE = {"threshold": "0.5%", "max_samples": 400}


def copies_of_compiler(rig: Rig) -> list[Path]:
    """One is written in small pieces, as linkers and installers do, and so is cached unalike."""
    content = rig.irfarm.with_name("irfarm-opt").read_bytes()
    copies = []
    for piece in (4096, len(content)):
        path = rig.new_folder("copy") / "irfarm-opt"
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
    workload = {"name": "w", "files": rig.files(1), "command": ["{line}"], **measure}
    return rig.job("headline", [workload], subjects)


def run_on(job: Job, core: int) -> tuple[Any, float]:
    """The total's row, and the CPU time of the whole job."""
    command: Command = ["taskset", "-c", str(core), job.irfarm, "run", job.suite]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*command, "--store", job.store], stdout=quiet, stderr=quiet) as process:
        usage = os.wait4(process.pid, 0)[2]
    return totals(job.compare()["cases"])[0], usage.ru_utime + usage.ru_stime


def record_hyperfine(rig: Rig, line: list[str], core: int, done: Event) -> list[float]:
    times: list[float] = []
    export = rig.new_folder("hyperfine") / "times.json"
    hyperfine: Command = ["hyperfine", "-N", "--runs", "25", "--export-json", export]
    while not done.is_set():
        call(["taskset", "-c", str(core), *hyperfine, " ".join(line)])
        times += json.loads(export.read_text())["results"][0]["times"]
    return times


def mann_whitney(base: list[float], head: list[float]) -> float:
    """As a standard score, above zero when head is slower."""
    ordered, count = sorted(base), len(base)
    wins = sum(bisect.bisect_left(ordered, time) for time in head)
    return (wins - count**2 / 2) / math.sqrt(count**2 * (2 * count + 1) / 12)


def hyperfine_finds(times: list[float], count: int) -> float:
    """The share of slowdowns found between neighbouring blocks of `count` runs.

    The cut-off is chosen with hindsight, for false alarms in 1 of 20.
    """
    blocks = [
        (times[start : start + count], times[start + count : start + 2 * count])
        for start in range(0, len(times) - 2 * count + 1, 5)
    ]
    blocks += [(second, first) for first, second in blocks]
    cutoff = statistics.quantiles([mann_whitney(*pair) for pair in blocks], n=20)[-1]
    return statistics.mean(
        mann_whitney(base, [time * SLOWDOWN for time in head]) > cutoff for base, head in blocks
    )


def one_percent(rig: Rig, runs: int) -> Iterator[Result]:
    """A compiler's input grows by 1%, while hyperfine times it on another core."""
    cores = os.sched_getaffinity(0)
    own_core, peer_core = min(cores), max(cores)
    rows: dict[float, list[tuple[Any, float]]] = {SLOWDOWN: [], 1: []}
    done = Event()
    with ThreadPoolExecutor() as pool:
        line = compiler_line(rig, copies_of_compiler(rig)[1], OPS)
        recording = pool.submit(record_hyperfine, rig, line, peer_core, done)
        try:
            for run in range(runs):
                for ratio, seen in rows.items():
                    base, head = copies_of_compiler(rig)[:: 1 if run % 2 else -1]
                    lines = [compiler_line(rig, base, OPS), compiler_line(rig, head, OPS * ratio)]
                    seen.append(run_on(job_of(rig, lines, FINE), own_core))
                    base.unlink()
                    head.unlink()
        finally:
            done.set()
    costs = {ratio: statistics.mean(cost for _, cost in seen) for ratio, seen in rows.items()}
    for ratio, seen in rows.items():
        verdicts = [row["verdict"] for row, _ in seen]
        seconds, change, pairs = (
            statistics.median(row[key] for row, _ in seen) for key in ("base", "ratio", "samples")
        )
        wrong = sum(each in ALARMS if ratio == 1 else each != "regressed" for each in verdicts)
        yield Result(
            f"{ratio - 1:.0%} more work",
            f"{tally(verdicts)}, for {costs[ratio]:.1f} s of CPU on average; "
            f"medians: {seconds * 1000:.0f} ms, {change - 1:+.2%}, {pairs:g} pairs",
            "wrong in at most 1 of 20",
            20 * wrong <= runs,
        )

    times = recording.result()
    equal = round(max(costs.values()) / 2 / statistics.mean(times))
    if len(times) < 30 * equal:
        raise RigError("too few runs to judge hyperfine at ten times the cost")
    found = {factor: hyperfine_finds(times, factor * equal) for factor in (1, 3, 10)}
    shares = ", ".join(f"{share:.0%} at {factor}×" for factor, share in found.items())
    yield Result(
        f"hyperfine with Mann-Whitney, in {len(times)} runs",
        f"finds {shares} our cost",
        "under 95% at 10×",
        max(found.values()) < 0.95,
    )


def change_of(row: Any) -> str:
    low, high = row["interval"]
    return f"{row['ratio'] - 1:+.2%} ± {(high - low) / 2:.2%}"


def copy_bias(rig: Rig, runs: int) -> Iterator[Result]:
    """What remains between two copies of a compiler, in place and as fresh copies."""
    lines = [compiler_line(rig, copy, OPS / 2) for copy in copies_of_compiler(rig)]
    rows = []
    for threshold in ("2%", FINE["threshold"]):
        job = job_of(rig, lines, {"threshold": threshold, "pairing": "duet", **exactly(runs)})
        job.run()
        rows += totals(job.compare()["cases"])
    yield Result(
        f"bias over {runs} pairs",
        f"{change_of(rows[1])}, and in place {change_of(rows[0])}",
        "under 0.2%",
        abs(rows[1]["ratio"] - 1) < 0.002,
    )


def level_2_kib() -> int:
    return int(call(["getconf", "LEVEL2_CACHE_SIZE"])) // 1024


def duet_bias(rig: Rig, runs: int) -> Iterator[Result]:
    """Changes that lean on the caches and on memory, on defaults and in many solo pairs."""
    usual, more = (rig.costs(fixed=ms) for ms in (60, 60 * 1.05))
    few, few_more = (rig.costs(fixed=ms) for ms in (2, 2 * 1.05))

    def walks(costs: list[str], *kibs: float) -> list[list[str]]:
        return [[*costs, f"kib={kib:.0f}"] for kib in kibs]

    cache = level_2_kib()
    changes = {
        "5% more steps in 128 KiB": [usual, more],
        "400 KiB to 480 KiB": walks(usual, 400, 480),
        "60% to 75% of the L2": walks(usual, 0.6 * cache, 0.75 * cache),
        "85% to 105% of the L2": walks(rig.costs(fixed=30), 0.85 * cache, 1.05 * cache),
        "4 MiB to 5 MiB": walks(rig.costs(fixed=15), 4096, 5120),
        "5% more steps in 64 MiB": walks(few, 65536) + walks(few_more, 65536),
        "64 MiB to 70 MiB": walks(few, 65536, 71680),
    }
    for what, arguments in changes.items():
        lines = [[str(rig.program), *side] for side in arguments]
        rows = []
        for measure in ({}, {"pairing": "interleaved", **exactly(runs)}):
            job = job_of(rig, lines, measure)
            job.run()
            rows += totals(job.compare()["cases"])
        reported, solo = rows
        change = abs(solo["ratio"] - 1)
        yield Result(
            what,
            f"{change_of(reported)} from {reported['samples']} {reported['pairing']} pairs, "
            f"{reported['verdict']}; solo {change_of(solo)}",
            "within 1.5 points or a quarter, and never unchanged at 5%",
            abs(reported["ratio"] - solo["ratio"]) <= max(0.015, change / 4)
            and (change < 0.05 or reported["verdict"] != "unchanged"),
        )
