"""How often the verdict is right, on a subject whose true cost is known."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rig import Result, Rig, Table, call

ALARMS = ("regressed", "improved")


def tally(verdicts: list[str]) -> str:
    counts = Counter(verdicts).most_common()
    return ", ".join(f"{count} {verdict}" for verdict, count in counts) + f" of {len(verdicts)}"


def totals(rows: Any, metric: str = "cpu") -> list[Any]:
    return [row for row in rows if (row["phase"], row["metric"]) == ("total", metric)]


def slowdown(rig: Rig, runs: int) -> Iterator[Result]:
    """4% more work in a command of 200 ms, on default settings."""
    workload = {"name": "work", "files": rig.files(1), "command": ["{program}", "{cost}"]}
    rows = []
    costs = []
    for _ in range(runs):
        subjects = rig.pair({"cost": rig.costs(fixed=205)}, {"cost": rig.costs(fixed=205 * 1.04)})
        job = rig.job("slowdown", [workload], subjects)
        costs.append(job.cpu_seconds())
        rows += totals(job.compare()["cases"])

    verdicts = [row["verdict"] for row in rows]
    base, ratio, pairs = (
        statistics.median(row[key] for row in rows) for key in ("base", "ratio", "samples")
    )
    yield Result(
        "4% more work",
        f"{tally(verdicts)}; medians: {base * 1000:.0f} ms, {ratio - 1:+.1%}, {pairs:g} pairs; "
        f"{statistics.mean(costs):.1f} s of CPU on average",
        "regressed in 19 of 20",
        20 * verdicts.count("regressed") >= 19 * runs,
    )


def copies(rig: Rig, runs: int) -> Iterator[Result]:
    """False alarms between separate copies of one program, over 20 cases of 60 ms."""
    cases = rig.scaled(20)
    command = ["{program}", *rig.costs(fixed=60)]
    workload = {"name": "same", "files": rig.files(cases), "command": command}
    alarmed = 0
    verdicts = []
    costs = []
    for _ in range(runs):
        job = rig.job("copies", [workload], rig.pair())
        costs.append(job.cpu_seconds())
        rows = job.compare()["cases"]
        alarmed += any(row["verdict"] in ALARMS for row in rows)
        verdicts += [row["verdict"] for row in totals(rows)]
    yield Result(
        f"copies over {cases} cases",
        f"an alarm in {alarmed} of {runs} runs; cases: {tally(verdicts)}; "
        f"{statistics.mean(costs):.1f} s of CPU on average",
        "at most 1 in 20 runs",
        20 * alarmed <= runs,
    )


def scaling(rig: Rig, runs: int) -> Iterator[Result]:
    """Which changes count as a scaling regression, and whether an added sleep is caught."""
    sizes = [250, 500, 1000]
    top = sizes[-1]

    def cost(startup: float = 10, linear: float = 0, quadratic: float = 0) -> list[str]:
        """Each term in milliseconds at the top size."""
        return rig.costs(fixed=startup, linear=linear / top, quadratic=quadratic / top**2)

    usual = cost(linear=80)
    # With the millisecond that any process takes to start, 40 ms is about 3.5 start-ups.
    worse = {
        "quadratic": (usual, cost(quadratic=160)),
        "quadratic-short-base": (cost(linear=40), cost(quadratic=160)),
        "quadratic-short-both": (cost(linear=40), cost(quadratic=44)),
    }
    no_worse = {
        "constant-factor": (usual, cost(linear=120)),
        "added-startup": (usual, cost(startup=20, linear=80)),
        "cache-step": (usual, [*usual, f"cache={sizes[-2]}"]),
    }
    ladders = worse | no_worse
    variants = ladders | {"added-sleep": (usual, [*usual, "sleep_ms=20"])}

    def variable(name: str) -> str:
        return name.replace("-", "_")

    workloads: list[Table] = [
        {
            "name": name,
            "generator": "chains",
            "command": ["{program}", "n={size}", f"{{{variable(name)}}}"],
            # By default a ladder would spend minutes on single sizes, whose verdicts are not used.
            **({"sizes": sizes, "max_samples": 18} if name in ladders else {"sizes": [top]}),
        }
        for name in variants
    ]
    base, head = (
        {variable(name): pair[side] for name, pair in variants.items()} for side in (0, 1)
    )

    verdicts: dict[str, list[str]] = {name: [] for name in variants}
    for _ in range(runs):
        job = rig.job("scaling", workloads, rig.pair(base, head))
        job.run()
        report = job.compare()
        for name, seen in verdicts.items():
            rows = report["scaling"] if name in ladders else totals(report["cases"], "wall")
            found = {row["verdict"] for row in rows if row["workload"] == name}
            order = ("regressed", "inconclusive", "improved", "unchanged")
            seen.append(next((verdict for verdict in order if verdict in found), "not judged"))

    for name, seen in verdicts.items():
        if name in no_worse:
            met = not {"regressed", "not judged"} & set(seen)
            yield Result(f"scaling, {name}", tally(seen), "never regressed", met)
        else:
            what = f"scaling, {name}" if name in worse else f"wall time, {name}"
            yield Result(what, tally(seen), "always regressed", set(seen) == {"regressed"})


def simulated(rig: Rig, _: int) -> Iterator[Result]:
    """The real sampling and judging, many times over, on recorded noise."""
    for line in call([rig.benchmark("verdicts")]).splitlines():
        scenario, measured = re.split(r"\s{2,}", line)
        alarms, _of, runs = measured.split()[:3]
        is_worse = "slower" in scenario or "quadratic" in scenario
        wrong = int(runs) - int(alarms) if is_worse else int(alarms)
        yield Result(scenario, measured, "wrong in at most 1 of 100", 100 * wrong <= int(runs))
