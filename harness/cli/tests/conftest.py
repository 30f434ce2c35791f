"""Drives the built tools, found through IRFARM_BIN_DIR, as a user would.

No verdict here rests on a real clock unless the difference is enormous: subjects report exact
counters or invented times, and tests wait for files rather than for time to pass.
"""

import contextlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import h5py
import pytest
from project import project  # noqa: F401 (a fixture)
from slurm import slurm  # noqa: F401 (a fixture)
from suites import toml
from viewer import browser, viewer  # noqa: F401 (fixtures)

pytest_plugins = ["skips"]

BIN = Path(os.environ.get("IRFARM_BIN_DIR", Path(__file__).parents[3] / "build/bin")).absolute()
IRFARM = str(BIN / "irfarm")
PATIENCE = int(os.environ.get("IRFARM_TEST_PATIENCE", "120"))
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe"]

# So wide that noise in a real clock is never a change.
MEASURE = {"min_samples": 2, "max_samples": 2, "threshold": "900%"}

# For tests that count executions, or whose samples wait for those of another rank.
SOLO = {"pairing": "interleaved"}

two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two cores")
unsanitized = pytest.mark.skipif(
    bool(os.environ.get("IRFARM_SANITIZE")), reason="a sanitizer changes what is measured"
)


# Runs its arguments where the system call CALL is refused.
FORBID = r"""#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char** words) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALL, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog program = {4, rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, 2, &program)) return 1;
  return execv(words[1], words + 1);
}
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def shell(script):
    """A command whose script sees the workload's variables as shell variables."""
    names = ["input", "metrics", "size", "shard", "shards"]
    # A command that is given {output} must write it.
    names += [name for name in ("output", "workdir") if f"${name}" in script]
    escaped = script.replace("{", "{{").replace("}", "}}")
    return ["env", *(f"{name}={{{name}}}" for name in names), "sh", "-c", escaped]


def workload(script="true", name="w", **keys):
    return {"name": name, "generator": "chains", "sizes": [10], "command": shell(script)} | keys


def report(document):
    """A script that writes `document` to {metrics}. A string "=X" is the shell word X, unquoted."""
    text = json.dumps(document)
    while '"=' in text:
        before, rest = text.split('"=', 1)
        word, after = rest.split('"', 1)
        text = f"{before}'\"{word}\"'{after}"
    return f"echo '{text}' > \"$metrics\""


def counting(value="$COST", before="true", **keys):
    """A workload that reports the exact counter `work`."""
    counter = {"name": "work", "value": f"={value}", "exact": True}
    return workload(f"{before}; " + report({"counters": [counter]}), phases="irfarm", **keys)


def timed(seconds, **keys):
    """A workload whose phase `pass` takes an invented number of microseconds."""
    phase = {"name": "pass", "cpu_s": f"=$(({seconds}))e-6"}
    return workload(report({"phases": [phase]}), phases="irfarm", **keys)


def costs(**by_subject):
    return {name: {"env": {"COST": str(cost)}} for name, cost in by_subject.items()}


def row(rows, **wanted):
    """The only one of `rows` with these fields."""
    found = [each for each in rows if wanted.items() <= each.items()]
    assert len(found) == 1, f"{wanted} in {json.dumps(rows, indent=1)}"
    return found[0]


def wait_until(condition):
    limit = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < limit, "gave up waiting"
        time.sleep(0.02)


class Farm:
    """A folder with a suite, a store and a private TMPDIR."""

    def __init__(self, root):
        self.root = root
        self.store = root / "results"
        self.scratch = root / "tmp"
        self.scratch.mkdir()
        # Every process that a test causes inherits the mark, however it detaches itself.
        self.env = os.environ | {"TMPDIR": str(self.scratch), "IRFARM_TEST_MARK": str(root)}
        self.use_own_cores()
        self.jobs = []

    def use_own_cores(self):
        """The jobs that start from now on wait for no earlier job's cores, nor another test's."""
        self.env["IRFARM_CORE_LOCKS"] = tempfile.mkdtemp(prefix="cores", dir=self.root.parent)

    def write(self, name, text, executable=False):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        path.chmod(0o755 if executable else 0o644)
        return path

    def compile(self, name, source, *flags, compiler="cc"):
        self.write(f"{name}.c", source)
        result = self.execute([compiler, "-O1", f"{name}.c", "-o", name, *flags])
        assert result.returncode == 0, result.stderr

    def lines(self, name):
        path = self.root / name
        return path.read_text().splitlines() if path.exists() else []

    def suite(self, *workloads, subjects=None, **measure):
        """Writes suite.toml. Each subject has its name in $WHO."""
        tables = [("[measure]", MEASURE | measure)]
        for name, keys in (subjects or {"a": {}, "b": {}}).items():
            env = {"WHO": name} | keys.get("env", {})
            tables.append(("[[subjects]]", keys | {"name": name, "env": env}))
        tables += [("[[workloads]]", each) for each in workloads]
        text = ""
        for title, table in tables:
            text += title + "\n"
            text += "".join(f"{k} = {toml(v)}\n" for k, v in table.items() if v is not None)
        self.write("suite.toml", text)

    def execute(self, command):
        return subprocess.run(
            command,
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )

    def cli(self, *arguments, status=0, under=()):
        result = self.execute([*under, IRFARM, *map(str, arguments)])
        assert result.returncode == status, result.stdout[-4000:] + result.stderr[-4000:]
        return result

    def run(self, *arguments, **keys):
        return self.cli("run", "suite.toml", *arguments, **keys)

    def start(self, *arguments, under=()):
        with open(self.root / f"job{len(self.jobs)}.log", "w") as log:
            job = subprocess.Popen(
                [*under, IRFARM, "run", "suite.toml", *map(str, arguments)],
                cwd=self.root,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.jobs.append(job)
        return job

    def compare(self, base="a", head="b", *arguments, status=0):
        result = self.cli("compare", base, head, "--format", "json", *arguments, status=status)
        return json.loads(result.stdout, parse_constant=pytest.fail)

    def run_files(self):
        return sorted(self.store.glob("*.h5"))

    def table(self, name, path=None):
        """The rows of one table of a run's file, by default the newest."""
        with h5py.File(path or self.run_files()[-1]) as file:
            columns = {
                key: (column.asstr() if column.dtype.kind in "OS" else column)[:].tolist()
                for key, column in file[name].items()
            }
        rows = zip(*columns.values(), strict=True)
        return [dict(zip(columns, values, strict=True)) for values in rows]

    def assert_whole(self, shards):
        """The store has one run, with just two samples of each subject, shard and mode."""
        assert len(self.run_files()) == 1
        samples = self.table("samples")
        stored = Counter((each["mode"], each["subject"], each["shard"]) for each in samples)
        modes = {each["mode"] for each in samples}
        assert stored == dict.fromkeys(itertools.product(modes, (0, 1), range(shards)), 2)
        assert self.compare()["complete"]

    def processes(self):
        mark = f"IRFARM_TEST_MARK={self.root}".encode()
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if mark in (process / "environ").read_bytes().split(b"\0"):
                    found.append(int(process.name))
        return found


@pytest.fixture
def farm(tmp_path):
    each = Farm(tmp_path)
    yield each
    for pid in each.processes():
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    for job in each.jobs:
        job.wait()
