"""How the bundled compiler's phases grow, and how they compare with upstream's."""

import json
import math
import statistics
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rig import Command, Result, Rig, call, wall_seconds


def exponent(rows: list[Any], key: str) -> float:
    """The least-squares slope of a cost against the ops, on log scales."""
    ops, costs = ([math.log(row[name]) for row in rows] for name in ("ops", key))
    return statistics.linear_regression(ops, costs).slope


def growth(rig: Rig, runs: int) -> Iterator[Result]:
    """Each phase from 10^4 to 10^6 ops, on each shape of phases_benchmark."""
    program = rig.benchmark("phases")
    # The machine's speed drifts, so the sizes take turns.
    options = ["format=json", "filter=-legacy", f"repetitions={runs}", "enable_random_interleaving"]
    report = json.loads(call([program, *(f"--benchmark_{option}" for option in options)]))
    ladders = defaultdict(list)
    for row in report["benchmarks"]:
        if row["run_type"] == "iteration":
            ladders["/".join(row["name"].split("/")[:2])].append(row)
    for name, rows in sorted(ladders.items()):
        time, memory = exponent(rows, "real_time"), exponent(rows, "net_bytes")
        most = max(row["ops"] for row in rows)
        of_parse = statistics.median(row["of_parse"] for row in rows if row["ops"] == most)
        yield Result(
            name,
            f"time n^{time:.2f}, memory n^{memory:.2f}, {of_parse:.2f}× parsing at 10^6 ops",
            "n^1.15, 1× at most",
            max(time, memory) <= 1.15 and of_parse <= 1,
        )


def mem2reg(rig: Rig, runs: int) -> Iterator[Result]:
    """irfarm-opt --deabstract against mlir-opt-22 --mem2reg, as whole processes."""
    folder = rig.new_folder("mem2reg")
    source, output = folder / "slots.mlir", folder / "promoted.mlir"
    for layout, slots in (("diamonds", rig.scaled(4000)), ("block", rig.scaled(16000))):
        generate: Command = [rig.irfarm, "generate", "slots", "--size", str(slots)]
        call([*generate, "--param", f"layout={layout}", "-o", source])
        commands: list[Command] = [
            ["mlir-opt-22", "--mem2reg"],
            [rig.irfarm.with_name("irfarm-opt"), "--deabstract"],
        ]
        times = [[wall_seconds([*c, source, "-o", output]) for c in commands] for _ in range(runs)]
        peer, own = map(statistics.median, zip(*times, strict=True))
        left = output.read_text().count("memref.alloca")
        yield Result(
            f"{slots} slots, {layout}",
            f"{peer / own:.0f}× faster ({own:.2f} s against {peer:.1f} s), {left} slots left",
            "at least 10×, none left",
            peer >= 10 * own and left == 0,
        )


def schedules(rig: Rig, _: int) -> Iterator[Result]:
    """Schedules of small seeded graphs against the exhaustive optimum."""
    for line in call([rig.benchmark("schedule_quality")], accept=(0, 1)).splitlines()[1:]:
        graphs, count, _optimal, mean, worst, worse, wrong = line.rsplit(maxsplit=6)
        yield Result(
            f"{count} graphs with {graphs}",
            f"mean gap {mean}, worst {worst}, {worse} worse than their input, {wrong} wrong",
            "5% on average, none worse",
            float(mean.rstrip("%")) <= 5 and worse == wrong == "0",
        )
