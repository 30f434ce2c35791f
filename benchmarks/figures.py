#!/usr/bin/env python3
"""Measures irfarm's headline figures on this machine, which should be otherwise idle.

Exit status: 0 when every target is met, 1 when one is missed, 2 when one could not be measured.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import bias
import bisection
import capacity
import causes
import clusters
import gpu_codegen
import headline
import history
import hunts
import known
import models
import pages
import phases
import projects
import readers
import releases
import runtime_costs
import verdicts
from rig import ROOT, Result, Rig, RigError

# Each figure, with its default number of runs.
FIGURES: dict[str, tuple[Callable[[Rig, int], Iterator[Result]], int]] = {
    "quiet": (headline.quiet, 20),
    "loaded": (headline.loaded, 20),
    "copy-bias": (bias.copy_bias, 400),
    "duet-bias": (bias.duet_bias, 200),
    "slowdown": (verdicts.slowdown, 20),
    "copies": (verdicts.copies, 20),
    "scaling": (verdicts.scaling, 5),
    "simulated": (verdicts.simulated, 1),
    "project": (projects.whole_project, 20),
    "known": (known.regressions, 1),
    "causes": (causes.planted, 20),
    "no-causes": (causes.copies, 20),
    "stripped": (causes.releases, 3),
    "shrink": (causes.shrinking, 3),
    "hunt": (hunts.causes, 1),
    "hunt-pair": (hunts.releases, 1),
    "hunt-ranks": (hunts.speedup, 1),
    "bisect": (bisection.planted_commit, 20),
    "overhead": (capacity.overhead, 5),
    "speedup": (capacity.speedup, 3),
    "ranks": (capacity.ranks, 1),
    "generation": (capacity.generation, 3),
    "large": (capacity.large, 1),
    "kills": (clusters.kills, 100),
    "coordinator": (clusters.coordinator, 3),
    "steps": (history.steps, 100),
    "tcpd": (history.tcpd, 1),
    "nights": (history.played_nights, 10_000),
    "year": (history.year, 3),
    "night": (history.quiet_night, 7),
    "html": (pages.comparison, 5),
    "html-year": (pages.year, 5),
    "readers": (readers.growth, 3),
    "growth": (phases.growth, 3),
    "mem2reg": (phases.mem2reg, 1),
    "schedules": (phases.schedules, 1),
    "ptx": (gpu_codegen.compile_time, 9),
    "models": (models.beside_iree, 7),
    "bandwidth": (runtime_costs.bandwidth, 1),
    "graph": (runtime_costs.graph, 3),
    "mlir": (releases.mlir, 1),
    "reports": (releases.public_reports, 1),
    "iree": (releases.iree, 1),
    "circt": (releases.circt, 1),
    "xla": (releases.xla, 1),
}


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(
        f"  {name:<12}{measure.__doc__} Runs: {runs}." for name, (measure, runs) in FIGURES.items()
    )
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"figures:\n{listing}\n\nexample:\n  benchmarks/figures.py slowdown --runs 5",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    built = ROOT / "build" / "bin"
    add = parser.add_argument
    add("figures", nargs="*", metavar="FIGURE", help="by default, all")
    add("--runs", type=int, metavar="N", help="repeat each figure this often")
    add("--bin", type=Path, default=built, metavar="DIR", help="where irfarm is (build/bin)")
    add("--scale", type=float, default=1, help="shrink the jobs by this factor, for a trial")
    add("--keep", type=Path, metavar="DIR", help="leave the suites and stores here")
    arguments = parser.parse_args()

    for name in arguments.figures:
        if name not in FIGURES:
            parser.error(f"unknown figure '{name}'; choose from {', '.join(FIGURES)}")
    if arguments.scale <= 0 or (arguments.runs is not None and arguments.runs < 1):
        parser.error("--runs and --scale must be positive")
    if not (arguments.bin / "irfarm").is_file():
        parser.error(f"{arguments.bin} has no irfarm; run scripts/setup")
    return arguments


def report(rig: Rig, name: str, runs: int | None) -> int:
    """Prints one figure's results, and returns its exit status."""
    measure, default_runs = FIGURES[name]
    status = 0
    start = time.monotonic()
    try:
        for result in measure(rig, runs or default_runs):
            outcome = "met" if result.met else "MISSED"
            print(f"{outcome:<7}{result.what}: {result.measured} [{result.target}]", flush=True)
            status = max(status, int(not result.met))
    except (RigError, OSError) as error:
        print(f"figures: cannot measure {name}: {error}", file=sys.stderr)
        return 2
    print(f"figures: {name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    return status


def main() -> int:
    arguments = parse_arguments()
    if arguments.scale != 1:
        print(f"A trial at scale {arguments.scale:g}: the targets are meant for scale 1.")
    with tempfile.TemporaryDirectory(prefix="irfarm-figures-") as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        rig = Rig(arguments.bin.resolve(), folder, arguments.scale)
        return max(report(rig, name, arguments.runs) for name in arguments.figures or FIGURES)


if __name__ == "__main__":
    sys.exit(main())
