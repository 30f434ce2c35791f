"""What the shipped suites find in releases of other compilers."""

import json
import time
import tomllib
from collections.abc import Iterator
from typing import Any

from rig import ROOT, Command, Result, Rig, call


def describe(row: Any, growth: Any) -> str:
    words = [row["verdict"]]
    if row["ratio"]:
        words.append(f"{row['base']:.3g} {row['unit']}, {row['ratio'] - 1:+.1%}")
    if row["interval"]:
        words.append("{:+.1%} to {:+.1%}".format(*(bound - 1 for bound in row["interval"])))
    if growth and growth["base_exponent"] and growth["head_exponent"]:
        words.append(f"exponents {growth['base_exponent']:.2f} and {growth['head_exponent']:.2f}")
    return "; ".join([*words, *(each["message"] for each in row["failures"])])


def largest_cases(report: Any) -> Iterator[Result]:
    """Each series at its largest size."""

    def series_of(row: Any) -> tuple[str, str, str]:
        return row["workload"], row["phase"], row["metric"]

    growths = {series_of(row): row for row in report["scaling"]}
    largest = {series_of(row): row for row in sorted(report["cases"], key=lambda row: row["size"])}
    for series, row in largest.items():
        yield Result(
            f"{report['base']} to {report['head']}, {' '.join(series)} at {row['size']:,}",
            describe(row, growths.get(series)),
            "measured",
            row["verdict"] not in ("failed", "missing"),
        )


def run_suite(rig: Rig, name: str, runs: int) -> Iterator[Result]:
    suite = ROOT / "configs" / name
    base, *heads = (each["name"] for each in tomllib.loads(suite.read_text())["subjects"])
    for _ in range(runs):
        store: Command = ["--store", rig.new_folder("releases")]
        start = time.monotonic()
        call([rig.irfarm, "run", suite, *store, "-n", "2", "--no-explain"], accept=(0, 3))
        seconds = time.monotonic() - start
        for head in heads:
            command: Command = [rig.irfarm, "compare", base, head, *store, "--format", "json"]
            yield from largest_cases(json.loads(call(command, accept=(0, 1, 3))))
        yield Result(name, f"{seconds:.0f} s", "15 minutes", seconds < 900)


def mlir(rig: Rig, runs: int) -> Iterator[Result]:
    """Six passes of mlir-opt 16, 19 and 22."""
    return run_suite(rig, "mlir-releases.toml", runs)


def public_reports(rig: Rig, runs: int) -> Iterator[Result]:
    """Slow compiles that were reported to LLVM, in three releases."""
    return run_suite(rig, "public-reports.toml", runs)


def iree(rig: Rig, runs: int) -> Iterator[Result]:
    """Reductions for GPUs in IREE 3.0.0 and 3.1.0, which must be on PATH."""
    return run_suite(rig, "iree-releases.toml", runs)


def circt(rig: Rig, runs: int) -> Iterator[Result]:
    """CIRCT's verifier in two releases of pycde, which must be on PATH."""
    return run_suite(rig, "circt/suite.toml", runs)


def xla(rig: Rig, runs: int) -> Iterator[Result]:
    """XLA's scheduler in two releases of JAX, which must be on PATH."""
    return run_suite(rig, "xla/suite.toml", runs)
