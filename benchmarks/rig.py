"""Writes suites, runs the real irfarm on them, and reads back what it stored."""

import functools
import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Table = Mapping[str, Any]
Command = Sequence[str | Path]

ROOT = Path(__file__).resolve().parent.parent


class RigError(Exception):
    """A figure could not be measured."""


@dataclass(frozen=True)
class Result:
    what: str
    measured: str
    target: str
    met: bool


def call(command: Command, accept: Sequence[int] = (0,)) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in accept:
        line = " ".join(map(str, command))
        raise RigError(f"{line} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def wall_seconds(command: Command) -> float:
    start = time.perf_counter()
    call(command)
    return time.perf_counter() - start


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(command: Command, accept: Sequence[int] = (0,)) -> float:
    before = children_seconds()
    call(command, accept)
    return children_seconds() - before


@dataclass(frozen=True)
class Usage:
    wall_seconds: float
    user_seconds: float
    megabytes: float


def usage_of(command: Command, folder: Path, accept: Sequence[int] = (0,)) -> Usage:
    """GNU time starts the command, since a child of this process would inherit its peak RSS."""
    timed: Command = ["time", "--quiet", "--format", "\n%e %U %M", *command]
    done = subprocess.run(
        timed, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False
    )
    if done.returncode not in accept:
        line = " ".join(map(str, command))
        raise RigError(f"{line} exited with {done.returncode}\n{done.stderr}")
    wall, user, kib = map(float, done.stderr.splitlines()[-1].split())
    return Usage(wall, user, kib * 1024 / 1e6)


def exactly(samples: int) -> Table:
    return {"min_samples": samples, "max_samples": samples}


def to_toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {to_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(to_toml, value)) + "]"
    return json.dumps(value, default=str, ensure_ascii=False)


@dataclass(frozen=True)
class Job:
    """One run of a suite, with a folder and a store of its own."""

    irfarm: Path
    folder: Path

    @property
    def suite(self) -> Path:
        return self.folder / "suite.toml"

    @property
    def store(self) -> Path:
        return self.folder / "store"

    def run(self, ranks: int | None = 2) -> float:
        """Returns the wall time of the whole process. Without `ranks`, there is no mpirun."""
        mpi = [] if ranks is None else ["-n", str(ranks)]
        return wall_seconds([self.irfarm, "run", self.suite, "--store", self.store, *mpi])

    def cpu_seconds(self) -> float:
        """Runs it, and returns the CPU time of the whole job."""
        before = children_seconds()
        self.run()
        return children_seconds() - before

    def compare(self, base: str = "base", head: str = "head") -> Any:
        command: Command = [self.irfarm, "compare", base, head, "--store", self.store]
        return json.loads(call([*command, "--format", "json"], accept=(0, 1, 3)))

    def column(self, name: str) -> list[int]:
        return [int(number) for number in self.numbers(name)]

    def numbers(self, name: str) -> list[float]:
        """A column of the newest run. With h5dump, any Python will do."""
        run_file = max(self.store.glob("*.h5"), key=lambda path: path.stat().st_mtime)
        values = self.folder / "column.txt"
        call(["h5dump", "--noindex", "-d", name, "-o", values, run_file])
        return [float(word) for word in values.read_text().replace(",", " ").split()]


class Rig:
    def __init__(self, bin_folder: Path, folder: Path, scale: float) -> None:
        self.irfarm = bin_folder / "irfarm"
        self.folder = folder
        self.scale = scale
        self.scratch = self.new_folder("scratch")
        os.environ["TMPDIR"] = str(self.scratch)

    def new_folder(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.folder))

    def benchmark(self, name: str) -> Path:
        program = self.irfarm.parent.parent / "benchmarks" / f"{name}_benchmark"
        if not program.is_file():
            raise RigError(f"{program} is missing; build the target irfarm_benchmarks")
        return program

    def scaled(self, amount: int) -> int:
        return max(1, round(amount * self.scale))

    def job(self, name: str, workloads: list[Table], subjects: Sequence[Table] = ()) -> Job:
        job = Job(self.irfarm, self.new_folder(name))
        suite: dict[str, Any] = {"name": name, "workloads": workloads}
        if subjects:
            suite["subjects"] = list(subjects)
        job.suite.write_text("".join(f"{key} = {to_toml(item)}\n" for key, item in suite.items()))
        return job

    def files(self, count: int) -> list[Path]:
        """Empty inputs, for cases that form no ladder of sizes."""
        folder = self.new_folder("inputs")
        paths = [folder / f"{index:02}" for index in range(count)]
        for path in paths:
            path.touch()
        return paths

    def pair(self, base: Table | None = None, head: Table | None = None) -> list[Table]:
        """Subjects with these variables, each with a new copy of the program as {program}."""
        subjects: list[Table] = []
        for name, variables in (("base", base), ("head", head)):
            copy = shutil.copy(self.program, self.new_folder(name))
            subjects.append({"name": name, "vars": {"program": copy, **(variables or {})}})
        return subjects

    @functools.cached_property
    def program(self) -> Path:
        source = ROOT / "benchmarks" / "subject.cpp"
        program = self.folder / "subject"
        call([os.environ.get("CXX", "c++"), "-std=c++20", "-O2", source, "-o", program])
        return program

    @functools.cached_property
    def steps_per_ms(self) -> float:
        """At the machine's fastest, so that a case lasts at least as long as it is meant to."""
        steps = 10_000_000
        command: Command = [self.program, f"fixed={steps}"]
        return steps / min(1000 * cpu_seconds(command) for _ in range(7))

    def costs(self, **milliseconds: float) -> list[str]:
        """The program's arguments for terms that cost this much CPU time."""
        return [f"{term}={ms * self.steps_per_ms:.3f}" for term, ms in milliseconds.items()]
