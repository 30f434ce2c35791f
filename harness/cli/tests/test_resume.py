"""Runs that are stopped or killed, and continued."""

import os
import signal

import pytest
from conftest import PATIENCE, needs, row, wait_until, workload

SHARDS = 6
RANKS = [1, pytest.param(2, marks=needs("mpirun"))]

# Shard 4 hangs until the file `go` exists.
GATED = (
    "if [ $shard = 4 -a ! -e go ]; then echo $$ > pid; mv pid waiting; exec sleep 600; fi; "
    "echo $WHO $shard >> log"
)


def start_gated(farm, *arguments):
    farm.suite(workload(GATED, sizes=[60], shards=SHARDS))
    job = farm.start(*arguments)
    wait_until((farm.root / "waiting").exists)
    return job


def resume_and_check(farm, ranks, in_flight):
    """No sample is missing or doubled, and at most `in_flight` pairs were executed again."""
    wait_until(lambda: not farm.processes())
    farm.write("go", "")
    assert "resuming" in farm.run("--resume", "-n", ranks).stderr
    assert list(farm.store.glob("*.*")) == farm.run_files()[:1]
    farm.assert_whole(SHARDS)
    assert 0 <= len(farm.lines("log")) - len(farm.table("samples")) <= 2 * in_flight


@needs("mpirun")
@pytest.mark.parametrize(("before", "after"), [(1, 2), (2, 1), (2, 3)])
def test_kill_then_resume_on_other_ranks(farm, before, after):
    start_gated(farm, "-n", before).kill()
    wait_until(lambda: not farm.processes())
    assert not list(farm.scratch.rglob("*.mlir"))
    assert "unfinished" in farm.cli("list").stdout
    farm.compare(status=3)
    resume_and_check(farm, after, in_flight=before - 1)


@pytest.mark.parametrize("ranks", RANKS)
@pytest.mark.parametrize("name", ["SIGTERM", "SIGUSR1", "SIGINT"])
def test_a_signal_publishes_what_was_measured(farm, name, ranks):
    job = start_gated(farm, "-n", ranks)
    job.send_signal(signal.Signals[name])
    assert job.wait(PATIENCE) == 3
    assert {each["status"] for each in farm.table("samples")} == {"ok"}
    assert farm.compare(status=3)["verdict"] == "missing"
    resume_and_check(farm, 1, in_flight=ranks - 1)


@pytest.mark.parametrize("ranks", RANKS)
def test_the_deadline_interrupts_a_sample(farm, ranks):
    farm.suite(workload(GATED, sizes=[60], shards=SHARDS))
    assert "deadline" in farm.run("--deadline", "1s", "-n", ranks, status=3).stderr
    assert "stopped early" in farm.cli("list").stdout
    resume_and_check(farm, 1, in_flight=ranks)


def test_a_torn_journal_loses_only_its_last_record(farm):
    start_gated(farm).kill()
    wait_until(lambda: not farm.processes())
    (journal,) = farm.store.glob("*.journal")
    os.truncate(journal, journal.stat().st_size - 10)
    resume_and_check(farm, 1, in_flight=1)


def test_resume_starts_afresh_when_nothing_is_unfinished(farm):
    farm.suite(workload())
    farm.run("--resume")
    farm.run("--resume")
    assert len(farm.run_files()) == 2


def test_resume_leaves_a_run_of_another_suite(farm):
    start_gated(farm).kill()
    farm.suite(workload())
    assert "resuming" not in farm.run("--resume").stderr
    assert len(list(farm.store.glob("*.journal"))) == 1


def test_resume_never_pools_samples_of_an_edited_file(farm):
    script = "echo >> log; if [ $(wc -l < log) = 3 ]; then touch waiting; exec sleep 600; fi"
    command = ["sh", "-c", script, "{input}"]
    farm.write("in.mlir", "before")
    farm.suite(workload(generator=None, sizes=None, files=["in.mlir"], command=command))
    job = farm.start()
    wait_until((farm.root / "waiting").exists)
    job.kill()
    farm.write("in.mlir", "after")
    farm.run("--resume")
    assert len({each["input_hash"] for each in farm.table("samples")}) == 1


def test_a_killed_run_does_not_pass_on_the_verdict_of_an_older_one(farm):
    farm.suite(workload())
    farm.run()
    start_gated(farm).kill()
    wait_until(lambda: not farm.processes())
    farm.compare(status=3)
    older = farm.compare("a", "b", "--run", farm.run_files()[0].stem)
    assert row(older["cases"], metric="cpu")["samples"] == 2
