"""How many causes a hunt finds, how soon, and whether they hold."""

import json
import math
import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rig import ROOT, Command, Result, Rig, RigError, call

LINES = {
    "llvm": ("opt-22", "-passes={}", "-disable-output"),
    "mlir": ("mlir-opt-22", "--{}", "-o=output"),
}
WANTED = 50
HOLDS_ABOVE = 1.3


def hunt(rig: Rig, suite: str, seconds: float, *options: str) -> Any:
    folder = rig.new_folder(f"hunt-{suite}")
    command: Command = [rig.irfarm, "hunt", ROOT / f"configs/hunt-{suite}.toml", *options]
    limits: Command = ["--budget", f"{seconds * rig.scale}s", "--store", folder]
    call([*command, *limits, "--format", "json", "-o", folder / "report.json"])
    return json.loads((folder / "report.json").read_text())


def cpu_seconds(line: list[str], folder: Path) -> float:
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(line, cwd=folder, stdout=log, stderr=log)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode != 0:
        raise RigError(f"{line} failed in {folder}")
    return usage.ru_utime + usage.ru_stime


def exponent_of(rig: Rig, finding: Any) -> float:
    """Without irfarm: the least of four executions, net of the same without the pass."""
    tool, option, output = LINES[finding["shape"].split(":")[0]]
    folder = rig.new_folder("again")
    sizes, lines = (finding["size"] // 2, finding["size"]), []
    for size in sizes:
        shape: Command = ["shape", "--param", f"shape={finding['shape']}", "--size", str(size)]
        call([rig.irfarm, "generate", *shape, "-o", folder / str(size)])
        idle = [tool, str(size), output]
        lines += [[*idle, option.format(finding["pass"])], idle]
    rounds = [[cpu_seconds(line, folder) for line in lines] for _ in range(4)]
    small, small_idle, large, large_idle = map(min, zip(*rounds, strict=True))
    growth = max(large - large_idle, 0.002) / max(small - small_idle, 0.002)
    return math.log(growth) / math.log(sizes[1] / sizes[0])


def causes(rig: Rig, runs: int) -> Iterator[Result]:
    """All passes of opt-22 and mlir-opt-22, for five minutes each on one core."""
    for seed in range(runs):
        options = ("--subject", "v22", "--seed", str(seed))
        with ThreadPoolExecutor(2) as pool:
            jobs = [pool.submit(hunt, rig, language, 300, *options) for language in LINES]
            lists = [job.result()["findings"] for job in jobs]
            findings = [each for part in lists for each in part]
            exponents = list(pool.map(lambda each: exponent_of(rig, each), findings))
        named = {each["causes"][0]["function"] for each in findings if each["causes"]}
        measured = f"{len(lists[0])} in opt, {len(lists[1])} in mlir-opt, {len(named)} functions"
        yield Result("findings", measured, f"{WANTED} functions", len(named) >= WANTED)
        lost = [
            f"{each['name']} n^{exponent:.2f}"
            for each, exponent in zip(findings, exponents, strict=True)
            if exponent < HOLDS_ABOVE
        ]
        measured = f"{len(findings) - len(lost)} of {len(findings)}; not {lost}"
        yield Result("hold", measured, "19 of 20", 20 * len(lost) <= len(findings))


def releases(rig: Rig, runs: int) -> Iterator[Result]:
    """mlir-opt 19 against 22, for five minutes on two ranks."""
    for seed in range(runs):
        findings = hunt(rig, "mlir", 300, "-n", "2", "--seed", str(seed))["findings"]
        slower = [
            f"{each['name']} {each['ratio']:.1f}x {[cause['function'] for cause in each['causes']]}"
            for each in findings
            if each["slower"]
        ]
        wanted = "RemoveDuplicateSuccessorInputUses"
        yield Result("slower", "; ".join(slower), wanted, any(wanted in text for text in slower))


def speedup(rig: Rig, runs: int) -> Iterator[Result]:
    """opt-22 for a minute on two ranks, against two minutes on one."""
    for seed in range(runs):
        one, two = (
            hunt(rig, "llvm", 120 / ranks, "-n", str(ranks), "--seed", str(seed))
            for ranks in (1, 2)
        )
        counts = len(one["findings"]), len(two["findings"])
        ratio = (counts[1] / two["seconds"]) / (counts[0] / one["seconds"])
        measured = f"{ratio:.2f}x, from {counts} findings in {one['trials'], two['trials']} trials"
        yield Result("two ranks", measured, "1.8x", ratio >= 1.8)
