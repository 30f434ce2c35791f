"""Change points in the recorded noise, and the cost of reading a year of nights."""

import functools
import importlib.util
import json
import os
import shutil
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rig import Command, Result, Rig, RigError, call, to_toml, usage_of, wall_seconds

# A mark this near a planted step has found it.
TOLERANCE = 2
THRESHOLD = 0.02


def simulate(rig: Rig, what: str, store: Path, series: int, nights: int) -> Any:
    program = rig.benchmark("history")
    return json.loads(call([program, what, store, str(series), str(nights)]))


@functools.cache
def simulate_year(rig: Rig) -> tuple[Path, list[str]]:
    """A store of 1,000 series, and each night's commit. It takes minutes, so figures share it."""
    store = rig.new_folder("simulated")
    return store, simulate(rig, "year", store, 1000, max(3, rig.scaled(365)))


def copy_of_year(rig: Rig) -> tuple[Path, list[str]]:
    store, commits = simulate_year(rig)
    return shutil.copytree(store, rig.new_folder("year") / "store"), commits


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


def tcpd_f1(marks: set[int], annotations: Sequence[Sequence[int]]) -> float:
    """As its authors score it. The start counts as a change, and a mark may be five values off."""

    def hits(truth: set[int]) -> int:
        left = marks | {0}
        for change in sorted(truth):
            if near := [(abs(mark - change), mark) for mark in left if abs(mark - change) <= 5]:
                left.remove(min(near)[1])
        return len(marks | {0}) - len(left)

    truths = [{0, *each} for each in annotations]
    precision = hits(set().union(*truths)) / len(marks | {0})
    recall = statistics.mean(hits(truth) / len(truth) for truth in truths)
    return 2 * precision * recall / (precision + recall)


def imported_marks(rig: Rig, values: Sequence[float | None]) -> set[int]:
    """Costs are positive, so a series that is not is raised by twice its lowest value."""
    folder = rig.new_folder("tcpd")
    known = {index: value for index, value in enumerate(values) if value is not None}
    offset = 0 if min(known.values()) > 0 else 1 - 2 * min(known.values())
    rows = "".join(f"w,c{index},{value + offset:.9f},s\n" for index, value in known.items())
    (folder / "in.csv").write_text("workload,commit,value,unit\n" + rows)
    store: Command = ["--store", folder / "store"]
    call([rig.irfarm, "import", folder / "in.csv", "--subject", "s", "--decimal", "point", *store])
    (line,) = json.loads(call([rig.irfarm, "history", "--format", "json", *store]))["lines"]
    return {int(change["head"].removeprefix("c")) for change in line["changes"]}


def tcpd(rig: Rig, _: int) -> Iterator[Result]:
    """The Turing Change Point Dataset, from tcpd/ in IRFARM_SHARED_DATA."""
    if "IRFARM_SHARED_DATA" not in os.environ:
        raise RigError("IRFARM_SHARED_DATA is not set")
    folder = Path(os.environ["IRFARM_SHARED_DATA"]) / "tcpd"
    ours, nothing = [], []
    for name, marked in json.loads((folder / "annotations.json").read_text()).items():
        path = folder / f"{name}.json"
        if path.exists() and len(series := json.loads(path.read_text())["series"]) == 1:
            ours.append(tcpd_f1(imported_marks(rig, series[0]["raw"]), list(marked.values())))
            nothing.append(tcpd_f1(set(), list(marked.values())))
    score, floor = statistics.mean(ours), statistics.mean(nothing)
    target = f"above {floor:.3f}, that of reporting nothing"
    yield Result(f"{len(ours)} series", f"F1 {score:.3f}", target, score > floor)


def played_nights(rig: Rig, runs: int) -> Iterator[Result]:
    """The real nightly logic on seeded projects with accidents. A run is one night."""
    summary, *faults = call([rig.benchmark("nights"), str(rig.scaled(runs))]).splitlines()
    yield Result(f"{rig.scaled(runs):,} nights", summary, "none lost or misplaced", not faults)


def year(rig: Rig, runs: int) -> Iterator[Result]:
    """compare and history on 365 nights of 1,000 series, with anchors and controls."""
    store, commits = copy_of_year(rig)
    nights = len(commits)
    heads = [commit[:9] for commit in commits]
    first = usage_of([rig.irfarm, "history", "--store", store], store, accept=(0, 1, 3))
    yield Result(
        f"history, making the summaries of {nights} nights",
        f"{first.wall_seconds:.2f} s, {first.megabytes:.0f} MB",
        "500 MB",
        first.megabytes < 500,
    )
    for what, arguments, limit in (
        ("compare, over the whole year", ["compare", heads[0], heads[-1]], 1),
        ("compare, the last night", ["compare", *heads[-2:]], 1),
        ("compare, the second night", ["compare", *heads[:2]], 1),
        ("history", ["history"], 1),
        ("history as JSON", ["history", "--format", "json"], 1),
    ):
        command: Command = [rig.irfarm, *arguments, "--store", store]
        costs = [usage_of(command, store, accept=(0, 1, 3)) for _ in range(runs)]
        seconds = statistics.median(cost.wall_seconds for cost in costs)
        megabytes = max(cost.megabytes for cost in costs)
        yield Result(
            f"{what}, of {nights} nights",
            f"{seconds:.2f} s, {megabytes:.0f} MB",
            f"{limit} s, 500 MB",
            seconds < limit and megabytes < 500,
        )


def night_seconds(rig: Rig, store: Path, runs: int) -> float:
    """The median of so many nights, each with one new commit and one trivial case."""
    repo = rig.new_folder("repo")
    git: Command = ["git", "-C", repo, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    call([*git, "init"])
    workload = {"name": "w", "files": rig.files(1), "command": ["true"], "threshold": "100%"}
    build = {"command": ["cp", "source", "{prefix}"]}
    tables = {"name": "simulated", "build": build, "workloads": [workload]}
    suite = repo / "suite.toml"
    suite.write_text("".join(f"{key} = {to_toml(item)}\n" for key, item in tables.items()))
    seconds = []
    for night in range(runs + 1):
        (repo / "source").write_text(str(night))
        call([*git, "add", "source"])
        call([*git, "commit", "--message", str(night)])
        seconds.append(wall_seconds([rig.irfarm, "nightly", suite, "--store", store]))
    # The first is only a baseline.
    return statistics.median(seconds[1:])


def quiet_night(rig: Rig, runs: int) -> Iterator[Result]:
    """A night in which nothing changed, with an empty store and with a year of 1,000 series."""
    store, _ = copy_of_year(rig)
    call([rig.irfarm, "history", "--store", store], accept=(0, 1, 3))
    empty, full = (night_seconds(rig, each, runs) for each in (rig.new_folder("empty"), store))
    yield Result(
        "empty, and after a year", f"{empty:.2f} s, {full:.2f} s", "1.5×", full < 1.5 * empty
    )
