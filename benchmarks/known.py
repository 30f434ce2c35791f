"""The bundled compiler and runtime against their reconstructions of upstream bugs."""

import re
from collections.abc import Iterator
from typing import Any

from rig import ROOT, Job, Result, Rig
from verdicts import ALARMS, tally

LIMIT_SECONDS = 300
# The phase or counter on which each workload must show its regression.
SHOWS_ON = {
    "inner-refs": "verify",
    "abstractions": "deabstract.surviving_slots",
    "async-loops": "schedule.makespan",
    "reductions": "codegen",
    "buffer-graphs": "teardown.stale_edges",
}


def run(rig: Rig, suite: str) -> tuple[Any, float]:
    job = Job(rig.irfarm, rig.new_folder("known"))
    job.suite.write_text(suite)
    seconds = job.run()
    return job.compare("current", "legacy"), seconds


def regressions(rig: Rig, runs: int) -> Iterator[Result]:
    """configs/known-regressions.toml on two ranks, and again without its legacy switches."""
    suite = (ROOT / "configs" / "known-regressions.toml").read_text()
    for _ in range(runs):
        report, seconds = run(rig, suite)
        yield Result("the run", f"{seconds:.0f} s", f"{LIMIT_SECONDS} s", seconds < LIMIT_SECONDS)
        for shown in SHOWS_ON.items():
            rows = [row for row in report["cases"] if (row["workload"], row["phase"]) == shown]
            row = max(rows, key=lambda each: each["size"])
            yield Result(
                ", ".join(shown),
                f"{row['verdict']}, from {row['base']:.4g} to {row['head']:.4g} {row['metric']}",
                "regressed",
                row["verdict"] == "regressed",
            )
        report, seconds = run(rig, re.sub(r'"--legacy=\w+",? *', "", suite))
        verdicts = [row["verdict"] for row in report["cases"] + report["scaling"]]
        quiet = not set(verdicts) & {*ALARMS, "failed", "missing"}
        yield Result("switches off", f"{tally(verdicts)}, in {seconds:.0f} s", "no alarm", quiet)
