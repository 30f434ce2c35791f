"""Jobs of several ranks, on real MPI."""

import os
import signal
import time
from collections import Counter
from pathlib import Path

import pytest
from conftest import IRFARM, MPIRUN, PATIENCE, SOLO, needs, two_cores, wait_until, workload

pytestmark = needs("mpirun")

STARTS = {"dash-n": (["-n", 2], []), "mpirun": ([], [*MPIRUN, "-n", "2"])}


@two_cores
@pytest.mark.parametrize("start", STARTS)
def test_two_ranks_measure_at_once_on_their_own_cores(farm, start):
    arguments, under = STARTS[start]
    script = "touch here$shard; until [ -e here0 -a -e here1 ]; do sleep 0.01; done"
    farm.suite(workload(script, shards=2, **SOLO), timeout="30s", min_samples=1, max_samples=1)
    assert farm.run(*arguments, under=under).stdout.count("b against a") == 1
    samples = farm.table("samples")
    assert {each["rank"] for each in samples} == {0, 1}
    assert len({each["cores"] for each in samples}) == 2
    assert len(farm.run_files()) == 1


@pytest.mark.parametrize("start", STARTS)
def test_the_exit_status_comes_through(farm, start):
    arguments, under = STARTS[start]
    farm.suite(workload("false"))
    farm.run(*arguments, under=under, status=3)
    farm.suite(workload(shrads=2))
    assert farm.run(*arguments, under=under, status=2).stderr.count("shrads") == 1


def test_bad_input_that_only_the_job_finds_is_one_line(farm):
    farm.suite(workload(cores=1000))
    # mpirun's complaint about a rank that fails comes only in some runs.
    for _ in range(5):
        (line,) = farm.run("-n", 2, status=2).stderr.splitlines()
        assert "needs 1000 cores" in line


def test_ranks_under_a_launcher_that_mpi_does_not_understand_are_refused(farm):
    farm.suite(workload())
    farm.env |= {"PMI_RANK": "0", "PMI_SIZE": "2"}
    assert "2 ranks were started" in farm.run(status=2).stderr
    assert not farm.store.exists()


def test_64_ranks_do_every_task_exactly_once(farm):
    farm.suite(workload("echo $WHO $shard >> log", sizes=[960], shards=96))
    farm.run("-n", 64)
    assert Counter(farm.lines("log")) == {f"{w} {shard}": 4 for w in "ab" for shard in range(96)}
    samples = farm.table("samples")
    farm.assert_whole(96)
    assert len({(each["shard"], each["input_hash"]) for each in samples}) == 96
    assert len({each["rank"] for each in samples}) > 1


def start_held(farm, under=()):
    """Two ranks, each held in a sample until `go` exists. Returns the job and their ids."""
    # The subject's parent is the launcher, whose parent is the rank.
    find_rank = "cut -d' ' -f4 /proc/$PPID/stat > pid$shard; mv pid$shard rank$shard"
    farm.suite(workload(f"{find_rank}; until [ -e go ]; do sleep 0.02; done", shards=2, **SOLO))
    job = farm.start(*([] if under else ["-n", 2]), under=under)
    wait_until(lambda: farm.lines("rank0") and farm.lines("rank1"))
    ranks = [int(farm.lines(f"rank{rank}")[0]) for rank in (0, 1)]
    assert set(ranks) <= set(farm.processes())
    return job, ranks


@two_cores
def test_the_loss_of_rank_0_ends_the_job_as_incomplete(farm):
    job, ranks = start_held(farm)
    os.kill(ranks[0], signal.SIGKILL)
    assert job.wait(PATIENCE) == 3
    wait_until(lambda: not farm.processes())
    farm.write("go", "")
    assert "resuming" in farm.run("--resume").stderr


@two_cores
@pytest.mark.parametrize(
    ("fate", "under"), [("SIGKILL", []), ("SIGSTOP", [*MPIRUN, "--bind-to", "none", "-n", "2"])]
)
def test_rank_0_does_the_work_of_a_dead_or_silent_rank(farm, fate, under):
    farm.env["IRFARM_SILENCE"] = "3s" if fate == "SIGSTOP" else "1h"
    job, ranks = start_held(farm, under)
    os.kill(ranks[1], signal.Signals[fate])
    farm.write("go", "")
    assert job.wait(PATIENCE) == 0, farm.lines("job0.log")
    assert [each["rank"] for each in farm.table("samples")] == [0] * 8
    wait_until(lambda: not farm.processes())


@two_cores
def test_the_loss_of_the_only_rank_that_fits_is_incomplete(farm):
    find_rank = "cut -d' ' -f4 /proc/$PPID/stat > pid; mv pid rank"
    farm.suite(workload(f"{find_rank}; until [ -e go ]; do sleep 0.02; done", cores=2))
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    ranks = ["-n", "1", *one_core, IRFARM, "run", "suite.toml", ":", "-n", "1"]
    job = farm.start(under=[IRFARM, "supervise", "--requeues", "0", "--", "mpirun", *ranks])
    wait_until(lambda: farm.lines("rank"))
    os.kill(int(farm.lines("rank")[0]), signal.SIGKILL)
    assert job.wait(PATIENCE) == 3, farm.lines("job0.log")
    assert "the only ranks that could do the rest" in "".join(farm.lines("job0.log"))
    farm.write("go", "")
    assert "resuming" in farm.run("--resume").stderr


@two_cores
def test_a_suspended_job_loses_no_rank(farm):
    farm.env["IRFARM_SILENCE"] = "3s"
    job, ranks = start_held(farm)
    for number, pause in ((signal.SIGSTOP, 3.5), (signal.SIGCONT, 0)):
        for rank in ranks:
            os.kill(rank, number)
        time.sleep(pause)
    farm.write("go", "")
    assert job.wait(PATIENCE) == 0
    assert {each["rank"] for each in farm.table("samples")} == {0, 1}


@two_cores
def test_a_dead_ranks_build_is_done_again_and_blames_no_commit(farm, project):
    project.commit()
    hold = """
        cut -d' ' -f4 /proc/$PPID/stat >> "$2/ranks"
        until [ -e "$2/go" ]; do sleep 0.02; done
    """
    farm.write("build.sh", (farm.root / "build.sh").read_text() + hold)
    job = farm.start("--rev", "HEAD~1..HEAD", "-n", 2)
    wait_until(lambda: len(farm.lines("ranks")) == 2)
    (other,) = (
        int(pid)
        for pid in farm.lines("ranks")
        if b"PMIX_RANK=1\0" in Path(f"/proc/{pid}/environ").read_bytes()
    )
    os.kill(other, signal.SIGKILL)
    wait_until(lambda: "has died" in "".join(farm.lines("job0.log")))
    farm.write("go", "")
    assert job.wait(PATIENCE) == 0, farm.lines("job0.log")
    assert sorted(Counter(project.builds()).values()) == [1, 2]
