"""What the harness itself costs, and how large a job it carries."""

import contextlib
import os
import re
import statistics
import subprocess
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from rig import Command, Job, Result, Rig, RigError, call, exactly, wall_seconds

MB = 1e6


def require_samples(job: Job, expected: int) -> None:
    stored = len(job.column("/samples/task"))
    if stored != expected:
        raise RigError(f"{job.store} holds {stored} samples, not {expected}")


def overhead(rig: Rig, runs: int) -> Iterator[Result]:
    """Wall time of the whole process for each execution of `true`, against hyperfine -N."""
    count = rig.scaled(5000)
    workload = {"name": "true", "files": rig.files(1), "command": ["true"], **exactly(count)}
    hyperfine = ["hyperfine", "-N", "--style", "none", "--runs", str(count), "true"]
    ours, theirs = [], []
    for _ in range(runs):
        job = rig.job("overhead", [workload])
        ours.append(job.run(ranks=None))
        theirs.append(wall_seconds(hyperfine))
        require_samples(job, count)
    own, peer = (statistics.median(times) / count * 1e6 for times in (ours, theirs))
    yield Result(
        f"cost of a sample, over {count}",
        f"{own:.0f} µs; hyperfine -N {peer:.0f} µs",
        "no higher than hyperfine's",
        own <= peer,
    )


def speedup(rig: Rig, runs: int) -> Iterator[Result]:
    """Two ranks against one, on a fixed number of samples."""
    cases, pairs = rig.scaled(12), 6
    command = ["{program}", *rig.costs(fixed=100)]
    workload = {"name": "work", "files": rig.files(cases), "command": command, **exactly(pairs)}
    seconds: dict[int, list[float]] = {1: [], 2: []}
    for _ in range(runs):
        for ranks, times in seconds.items():
            job = rig.job("speedup", [workload | {"pairing": "duet"}], rig.pair())
            times.append(job.run(ranks))
            require_samples(job, 2 * cases * pairs)
    one, two = map(statistics.median, seconds.values())
    measured = f"{one / two:.2f}× ({one:.1f} s, then {two:.1f} s)"
    yield Result("two ranks against one", measured, "at least 1.8×", one / two >= 1.8)


def ranks(rig: Rig, runs: int) -> Iterator[Result]:
    """64 oversubscribed ranks do every task exactly once."""
    count, shards, rounds = rig.scaled(64), rig.scaled(256), 3
    workload = {
        "name": "log",
        "generator": "chains",
        "sizes": [10 * shards],
        "shards": shards,
        # The log also shows an execution that the store dropped as a duplicate.
        "command": ["sh", "-c", "echo {shard} >> executions"],
        **exactly(rounds),
    }
    planned = [(shard, index) for shard in range(shards) for index in range(rounds)]
    exact = 0
    busy = []
    for _ in range(runs):
        job = rig.job("ranks", [workload])
        job.run(count)
        executed = Counter(map(int, (job.folder / "executions").read_text().split()))
        stored = zip(job.column("/samples/shard"), job.column("/samples/round"), strict=True)
        exact += sorted(stored) == planned and executed == Counter(shard for shard, _ in planned)
        busy.append(len(set(job.column("/samples/rank"))))
    yield Result(
        f"{count} ranks, {len(planned)} samples",
        f"executed and stored once in {exact} of {runs} runs; {min(busy)} or more ranks worked",
        "in every run",
        exact == runs,
    )


def bytes_printed(command: Command) -> int:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as generator:
        count = subprocess.check_output(["wc", "-c"], stdin=generator.stdout)
    if generator.returncode != 0:
        raise RigError(f"{command} exited with {generator.returncode}")
    return int(count)


def generation(rig: Rig, runs: int) -> Iterator[Result]:
    """Each family's rate of text, over about 100 MB written to /dev/null."""
    listing = call([rig.irfarm, "generate", "--list"])
    for family in re.findall(r"^(\S+) \(size in", listing, re.MULTILINE):
        generate: Command = [rig.irfarm, "generate", family, "--size"]
        probe = 1000
        size = round(probe * rig.scaled(100) * MB / bytes_printed([*generate, str(probe)]))
        command = [*generate, str(size)]
        times = [wall_seconds([*command, "-o", os.devnull]) for _ in range(runs)]
        rate = bytes_printed(command) / MB / statistics.median(times)
        yield Result(f"generating {family}", f"{rate:.0f} MB/s", "over 100 MB/s", rate > 100)


def peak_rss(job: Job) -> int:
    """The highest VmHWM, in bytes, among the job's irfarm processes."""
    peak = 0
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # It may end at any moment.
            words = (process / "cmdline").read_bytes().split(b"\0")
            if words[0].endswith(b"/irfarm") and bytes(job.suite) in words:
                found = re.search(r"VmHWM:\s*(\d+) kB", (process / "status").read_text())
                peak = max(peak, 1024 * int(found[1]) if found else 0)
    return peak


def large(rig: Rig, runs: int) -> Iterator[Result]:
    """100 million ops, generated and verified in shards on two ranks."""
    shards = rig.scaled(1000)
    ops = shards * 100_000
    workload = {
        "name": "verify",
        "generator": "chains",
        "sizes": [ops],
        "shards": shards,
        "stop_after": "verify",
        **exactly(1),
    }
    memory = on_disk = 0
    times = []
    for _ in range(runs):
        job = rig.job("large", [workload])
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(job.run)
            while wait([running], timeout=0.2).not_done:
                memory = max(memory, peak_rss(job))
                inputs = sum("input.mlir" in files for _, _, files in os.walk(rig.scratch))
                on_disk = max(on_disk, inputs)
        times.append(running.result())
        require_samples(job, shards)

    measured = f"{shards} shards verified in {statistics.median(times):.0f} s"
    yield Result(f"{ops:,} ops", measured, "every shard", True)
    yield Result("peak RSS of a rank", f"{memory / MB:.0f} MB", "under 200", 0 < memory < 200 * MB)
    yield Result("shards on disk at once", str(on_disk), "at most 3 a rank", 0 < on_disk <= 6)
