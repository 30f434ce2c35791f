"""What biases a duet: where copies lie in memory, and the cache that its sides share."""

from collections.abc import Iterator
from typing import Any

from headline import FINE, OPS, compiler_line, copies_of, job_of
from rig import Result, Rig, call, exactly
from verdicts import totals


def change_of(row: Any) -> str:
    low, high = row["interval"]
    return f"{row['ratio'] - 1:+.2%} ± {(high - low) / 2:.2%}"


def copy_bias(rig: Rig, runs: int) -> Iterator[Result]:
    """What remains between two copies of a compiler, in place and as fresh copies."""
    copies = copies_of(rig, rig.irfarm.with_name("irfarm-opt"))
    lines = [compiler_line(rig, copy, OPS / 2) for copy in copies]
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
