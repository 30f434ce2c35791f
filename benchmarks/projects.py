"""What a verdict on a whole project costs."""

import os
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from rig import ROOT, Result, Rig, RigError, call
from verdicts import ALARMS, tally, totals

COMPILER = ["clang-22", "-O0", "-w", "-c"]
MOST_BUILDS = 4


def sources_of(rig: Rig) -> list[Path]:
    """The C files that compile with no options."""
    if not (folder := os.environ.get("C_PROJECT")):
        raise RigError("set C_PROJECT to a folder of C files, such as a checkout of cJSON")
    output = ["-o", str(rig.scratch / "out.o")]
    return [
        path
        for path in sorted(Path(folder).resolve().rglob("*.c"))
        if subprocess.run([*COMPILER, path, *output], capture_output=True).returncode == 0
    ]


def whole_project(rig: Rig, runs: int) -> Iterator[Result]:
    """1.5% more on every file of a C project, and none, on default settings."""
    files = sources_of(rig)
    wrapper = rig.new_folder("slower") / "slower"
    call([os.environ.get("CXX", "c++"), "-O2", ROOT / "benchmarks/slower.cpp", "-o", wrapper])
    command = [wrapper, "{share}", *COMPILER, "{input}", "-o", "{output}"]
    workload = {"name": "project", "files": files, "command": command}
    for share in ("0.015", "0.000"):
        subjects = [
            {"name": "base", "vars": {"share": "0.000"}},
            {"name": "head", "vars": {"share": share}},
        ]
        verdicts, builds = [], []
        for _ in range(runs):
            job = rig.job("project", [workload], subjects)
            call([job.irfarm, "run", job.suite, "--store", job.store, "-n", "2", "--no-explain"])
            report = job.compare()
            total = totals(report["totals"])[0]
            verdicts.append(total["verdict"] if float(share) else report["verdict"])
            samples = zip(job.column("samples/subject"), job.numbers("samples/cpu"), strict=True)
            builds.append(sum(cpu for subject, cpu in samples if subject == 0) / total["base"])
        is_right = [
            each == "regressed" if float(share) else each not in ALARMS for each in verdicts
        ]
        yield Result(
            f"{float(share):.1%} more on {len(files)} files of {total['base']:.1f} s",
            f"{tally(verdicts)}; {statistics.mean(builds):.1f} builds, most {max(builds):.1f}",
            f"19 of 20 right, within {MOST_BUILDS} builds",
            20 * sum(is_right) >= 19 * runs and statistics.mean(builds) <= MOST_BUILDS,
        )
