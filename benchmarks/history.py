"""Change points in the recorded noise, and the cost of reading a year of nights."""

import importlib.util
import json
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rig import Command, Result, Rig, call, usage_of

# A mark this near a planted step has found it.
TOLERANCE = 2
THRESHOLD = 0.02


def simulate(rig: Rig, what: str, store: Path, series: int, nights: int) -> Any:
    program = rig.benchmark("history")
    return json.loads(call([program, what, store, str(series), str(nights)]))


def f1(series: Sequence[Any], marks: Sequence[Sequence[int]]) -> float:
    """Each planted step is found at most once, so a second mark on it is a false one."""
    hits = sum(
        any(abs(mark - step) <= TOLERANCE for mark in found)
        for each, found in zip(series, marks, strict=True)
        for step in each["planted"]
    )
    planted = sum(len(each["planted"]) for each in series)
    return 2 * hits / (planted + sum(map(len, marks)))


def otava_marks(levels: Sequence[float], magnitude: float) -> list[int]:
    analysis = importlib.import_module("otava.analysis")
    points, _ = analysis.compute_change_points(levels, min_magnitude=magnitude)
    return [point.index for point in points]


def steps(rig: Rig, runs: int) -> Iterator[Result]:
    """Steps of 3% in series of 200 nights, beside Apache Otava. A run is one series."""
    data = simulate(rig, "steps", rig.new_folder("steps"), runs, max(60, rig.scaled(200)))
    names = {"nights": "chained nights", "levels": "independent levels"}
    scores = {kind: f1(data[kind], [each["found"] for each in data[kind]]) for kind in names}
    for kind, name in names.items():
        planted = sum(len(each["planted"]) for each in data[kind])
        measured = f"F1 {scores[kind]:.3f} on {planted} steps"
        yield Result(f"3% steps in {name}", measured, "0.9", scores[kind] >= 0.9)
    if not importlib.util.find_spec("otava"):
        print("skipped the comparison: run this with a Python that has apache-otava")
        return
    for kind, name in names.items():
        default, floored = (
            f1(data[kind], [otava_marks(each["levels"], magnitude) for each in data[kind]])
            for magnitude in (0, THRESHOLD)
        )
        yield Result(
            f"Otava on the same {name}",
            f"F1 {default:.3f} by default, {floored:.3f} with our threshold",
            f"at most our {scores[kind]:.3f}",
            max(default, floored) <= scores[kind],
        )


def year(rig: Rig, runs: int) -> Iterator[Result]:
    """compare and history on 365 nights of 1,000 series, with anchors and controls."""
    store = rig.new_folder("year")
    nights = max(3, rig.scaled(365))
    heads = [commit[:9] for commit in simulate(rig, "year", store, 1000, nights)]
    for what, arguments, limit in (
        ("compare, the last night", ["compare", *heads[-2:]], 1),
        ("compare, the second night", ["compare", *heads[:2]], 1),
        ("history", ["history"], 10),
        ("history as JSON", ["history", "--format", "json"], 10),
    ):
        command: Command = [rig.irfarm, *arguments, "--store", store]
        costs = [usage_of(command, store, accept=(0, 1)) for _ in range(runs)]
        seconds = statistics.median(cost.wall_seconds for cost in costs)
        megabytes = max(cost.megabytes for cost in costs)
        yield Result(
            f"{what}, of {nights} nights",
            f"{seconds:.2f} s, {megabytes:.0f} MB",
            f"{limit} s, 500 MB",
            seconds < limit and megabytes < 500,
        )
