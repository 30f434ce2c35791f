"""What a job survives, and how many ranks one coordinator feeds."""

import contextlib
import json
import os
import random
import signal
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rig import Job, Result, Rig, RigError, call

SHARDS, ROUNDS, RANKS = 8, 4, 3
PATIENCE = 120

# Subject, shard, round, and the microsecond in which it started.
Sample = tuple[int, int, int, int]


class Victims:
    """A job's own processes, known by a mark in their environment."""

    KINDS = ("everything", "supervisor", "mpirun", "rank 0", "another rank", "a launcher")

    def __init__(self, job: Job) -> None:
        self.environment = os.environ | {"IRFARM_KILLS": str(job.folder), "IRFARM_SILENCE": "4s"}
        self.mark = f"IRFARM_KILLS={job.folder}".encode()

    def find(self, kind: str) -> list[int]:
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):  # It may end at any moment.
                variables = (process / "environ").read_bytes().split(b"\0")
                if self.mark in variables and kind in ("everything", self.kind(process, variables)):
                    found.append(int(process.name))
        return found

    @staticmethod
    def kind(process: Path, variables: list[bytes]) -> str:
        program = (process / "exe").readlink().name
        if program == "irfarm-launcher":
            return "a launcher"
        if program != "irfarm":
            return "mpirun" if program in ("orterun", "prterun", "mpirun") else "a subject"
        if b"PMIX_RANK=0" in variables:
            return "rank 0"
        is_rank = any(each.startswith(b"PMIX_RANK=") for each in variables)
        return "another rank" if is_rank else "supervisor"

    def kill(self, kind: str, chance: random.Random) -> bool:
        found = self.find(kind)
        if kind == "everything":
            # As in a power cut, none may see another die: a rank would record that as a failure.
            signal_all(found, signal.SIGSTOP)
        elif found:
            found = [chance.choice(found)]
        return signal_all(found, signal.SIGKILL) > 0

    def wait_until_gone(self) -> None:
        limit = time.monotonic() + PATIENCE
        while left := self.find("everything"):
            if time.monotonic() > limit:
                signal_all(left, signal.SIGKILL)
                raise RigError(f"processes {left} outlived a kill by {PATIENCE} s")
            time.sleep(0.02)


def signal_all(processes: list[int], number: int) -> int:
    reached = 0
    for pid in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)
            reached += 1
    return reached


def journalled(job: Job) -> set[Sample]:
    found = set()
    for journal in job.store.glob("*.journal"):
        for line in journal.read_text().split("\n")[:-1]:
            for each in json.loads(line.split(" ", 1)[1]).get("samples", []):
                found.add(
                    (each["subject"], each["shard"], each["round"], round(each["started"] * 1e6))
                )
    return found


def published(job: Job) -> list[Sample]:
    (run_file,) = job.store.glob("*.h5")
    values = job.folder / "started.txt"
    call(["h5dump", "--noindex", "-m", "%.17g", "-d", "/samples/started", "-o", values, run_file])
    times = [round(float(word) * 1e6) for word in values.read_text().replace(",", " ").split()]
    subjects, shards, rounds = (job.column(f"/samples/{n}") for n in ("subject", "shard", "round"))
    return list(zip(subjects, shards, rounds, times, strict=True))


def is_finished(job: Job) -> bool:
    return any(not path.name.endswith(".partial.h5") for path in job.store.glob("*.h5"))


def new_job(rig: Rig) -> Job:
    workload = {
        "name": "log",
        "generator": "chains",
        "sizes": [10 * SHARDS],
        "shards": SHARDS,
        "command": ["sh", "-c", "sleep 0.03; echo >> executions"],
        "pairing": "interleaved",
        "min_samples": ROUNDS,
        "max_samples": ROUNDS,
    }
    return rig.job("kills", [workload], [{"name": "base"}, {"name": "head"}])


def kills(rig: Rig, runs: int) -> Iterator[Result]:
    """kill -9 of a random part of a job at a random moment, and then --resume."""
    chance = random.Random(5)
    lifetime = new_job(rig).run(RANKS)
    planned = {(s, shard, r) for s in (0, 1) for shard in range(SHARDS) for r in range(ROUNDS)}
    hits: Counter[str] = Counter()
    jobs = lost = twice = repeated = wrong_status = 0
    while hits.total() < runs:
        job = new_job(rig)
        victims = Victims(job)
        command = [str(rig.irfarm), "run", str(job.suite), "--store", str(job.store), "--resume"]
        recorded: set[Sample] = set()
        while not is_finished(job):
            with open(job.folder / "log", "a") as log:
                process = subprocess.Popen(
                    [*command, "-n", str(RANKS)], env=victims.environment, stdout=log, stderr=log
                )
            share_left = 1 - len(recorded) / len(planned) / 2
            time.sleep(chance.uniform(0, lifetime * share_left))
            kind = chance.choice(Victims.KINDS)
            recorded |= journalled(job)
            is_hit = hits.total() < runs and victims.kill(kind, chance)
            hits[kind] += is_hit
            victims.wait_until_gone()
            status = process.wait()
            if not is_hit and status != 0:
                raise RigError(f"a job that was left alone failed: see {job.folder}/log")
            wrong_status += status not in (0, 3, -signal.SIGKILL)
            wrong_status += status == 0 and not is_finished(job)
            recorded |= journalled(job)
        stored = published(job)
        places = {each[:3] for each in stored}
        jobs += 1
        lost += len(recorded - set(stored)) + len(planned - places)
        twice += len(stored) - len(places)
        repeated += len((job.folder / "executions").read_bytes()) - len(stored)

    kinds = ", ".join(f"{kind} {hits[kind]}" for kind in Victims.KINDS)
    yield Result(
        f"{runs} kills ({kinds}) in {jobs} runs of {len(planned)} samples",
        f"{lost} lost, {twice} counted twice, {wrong_status} wrong exit statuses; "
        f"{repeated} executions of tasks in flight were repeated",
        "none lost, twice or wrong",
        lost == twice == wrong_status == 0,
    )


def coordinator(rig: Rig, runs: int) -> Iterator[Result]:
    """Rank 0's CPU time for each task, with simulated ranks."""
    program = rig.benchmark("coordinator")
    for ranks in (rig.scaled(1000), rig.scaled(4000)):
        for shape in ("shards", "cases", "gpus"):
            trials = [json.loads(call([program, shape, str(ranks)])) for _ in range(runs)]
            cost = statistics.median(each["cpu_s"] / each["tasks"] for each in trials)
            yield Result(
                f"{trials[0]['tasks']:,} tasks on {ranks:,} ranks ({shape})",
                f"{cost * 1e6:.0f} µs a task, enough for {1 / cost:,.0f} ranks of one-second tasks",
                "1,000 or more",
                1 / cost >= 1000,
            )
