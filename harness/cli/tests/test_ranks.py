"""Jobs of several ranks, on real MPI."""

import os
import signal
from collections import Counter

import pytest
from conftest import MPIRUN, PATIENCE, needs, wait_until, workload

pytestmark = needs("mpirun")

STARTS = {"dash-n": (["-n", 2], []), "mpirun": ([], [*MPIRUN, "-n", "2"])}


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two cores")
@pytest.mark.parametrize("start", STARTS)
def test_two_ranks_measure_at_once_on_their_own_cores(farm, start):
    arguments, under = STARTS[start]
    script = "touch here$shard; until [ -e here0 -a -e here1 ]; do sleep 0.01; done"
    farm.suite(workload(script, shards=2), timeout="30s", min_samples=1, max_samples=1)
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


def test_64_ranks_do_every_task_exactly_once(farm):
    farm.suite(workload("echo $WHO $shard >> log", sizes=[960], shards=96))
    farm.run("-n", 64)
    assert Counter(farm.lines("log")) == {f"{w} {shard}": 2 for w in "ab" for shard in range(96)}
    samples = farm.table("samples")
    assert len({(each["subject"], each["shard"], each["round"]) for each in samples}) == 384
    assert len(samples) == 384
    assert len({(each["shard"], each["input_hash"]) for each in samples}) == 96
    assert len({each["rank"] for each in samples}) > 1


def test_a_lost_rank_ends_the_job_as_incomplete(farm):
    # The subject's parent is the launcher, whose parent is the rank.
    find_rank = "cut -d' ' -f4 /proc/$PPID/stat > pid; mv pid rank"
    farm.suite(workload(f"[ -e go ] && exit; {find_rank}; exec sleep 600"))
    job = farm.start("-n", 2)
    wait_until((farm.root / "rank").exists)
    rank = int(farm.lines("rank")[0])
    assert rank in farm.processes()
    os.kill(rank, signal.SIGKILL)
    assert job.wait(PATIENCE) == 3
    wait_until(lambda: not farm.processes())
    farm.write("go", "")
    assert "resuming" in farm.run("--resume").stderr
