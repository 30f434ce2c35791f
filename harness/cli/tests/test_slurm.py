"""`submit`, on a real Slurm of two nodes."""

import os
import shlex
import signal

import pytest
from conftest import IRFARM, SOLO, needs, toml, wait_until, workload

pytestmark = needs("mpirun")
launchers = pytest.mark.parametrize("launcher", ["mpirun", "srun"])

SHARDS = 6
# Shard 4 hangs until the file `go` exists.
GATED = "if [ $shard = 4 -a ! -e go ]; then touch waiting; exec sleep 600; fi"


def submit(farm, slurm, *arguments, **keys):
    keys = {"nodes": 2, "time": "10m"} | keys
    farm.write("cluster.toml", "".join(f"{key} = {toml(each)}\n" for key, each in keys.items()))
    command = ["submit", "suite.toml", "--cluster", "cluster.toml", *arguments]
    return farm.cli(*command, under=slurm.login(farm.root)).stdout.split()[-1]


def submit_gated(farm, slurm, **keys):
    farm.suite(workload(GATED, sizes=[60], shards=SHARDS))
    job = submit(farm, slurm, **keys)
    wait_until((farm.root / "waiting").exists)
    return job


def log(farm, job):
    return (farm.store / f"logs/slurm-{job}.out").read_text()


def assert_published_early(farm):
    assert "stopped early" in farm.cli("list").stdout
    assert len(farm.run_files()) == 1
    assert {each["status"] for each in farm.table("samples")} == {"ok"}


@launchers
def test_a_whole_job_uses_both_nodes_and_their_scratch(farm, slurm, launcher):
    meet = "touch on-$(hostname); until [ -e on-node1 -a -e on-node2 ]; do sleep 0.01; done"
    farm.suite(workload(f'echo "$input" >> inputs; {meet}', sizes=[60], shards=SHARDS, **SOLO))
    farm.env["LOCAL"] = str(farm.root / "local disk")
    job = submit(farm, slurm, launcher=launcher, scratch="$LOCAL/${SLURM_JOB_ID}", memory="1G")
    assert slurm.finish(job)["JobState"] == "COMPLETED", log(farm, job)
    assert "b against a" in log(farm, job)
    assert all(path.startswith(f"{farm.root}/local disk/{job}/") for path in farm.lines("inputs"))
    farm.assert_whole(SHARDS)


@launchers
def test_each_node_makes_the_scratch_on_its_own_disk(farm, slurm, launcher):
    meet = "touch on-$(hostname); until [ -e on-node1 -a -e on-node2 ]; do sleep 0.01; done"
    script = f'echo "$(hostname) $input" >> inputs; {meet}'
    farm.suite(workload(script, sizes=[60], shards=SHARDS, **SOLO))
    # Every rank gets an empty disk of its own at one path.
    disk = farm.root / "disk"
    disk.mkdir()
    farm.write("private", f'#!/bin/sh\nmount -t tmpfs none {disk} && exec "$@"', executable=True)
    start = ["mpirun", "--allow-run-as-root"] if launcher == "mpirun" else ["srun", "--mpi=pmix"]
    private = [*start, "unshare", "--mount", str(farm.root / "private")]
    job = submit(farm, slurm, launcher=private, scratch=f"{disk}/mine")
    assert slurm.finish(job)["JobState"] == "COMPLETED", log(farm, job)
    places = [line.split() for line in farm.lines("inputs")]
    assert {host for host, _ in places} == {"node1", "node2"}
    assert all(path.startswith(f"{disk}/mine/") for _, path in places)


@launchers
def test_the_early_signal_publishes_and_the_job_requeues_itself(farm, slurm, launcher):
    job = submit_gated(farm, slurm, launcher=launcher)
    # Slurm itself looks at time limits only twice a minute.
    slurm.ask("scancel", "--batch", "--signal=USR1", job)
    slurm.wait_for(lambda: slurm.job(job)["JobState"] == "PENDING")
    assert_published_early(farm)
    farm.write("go", "")
    ended = slurm.finish(job)
    assert (ended["JobState"], ended["Restarts"]) == ("COMPLETED", "1"), log(farm, job)
    assert "resuming" in log(farm, job)
    farm.assert_whole(SHARDS)


@launchers
def test_scancel_publishes_and_the_next_job_resumes(farm, slurm, launcher):
    job = submit_gated(farm, slurm, launcher=launcher)
    slurm.ask("scancel", job)
    ended = slurm.finish(job)
    assert (ended["JobState"], ended["Restarts"]) == ("CANCELLED", "0"), log(farm, job)
    assert_published_early(farm)
    farm.write("go", "")
    assert slurm.finish(submit(farm, slurm, "-n", 1, launcher=launcher))["ExitCode"] == "0:0"
    farm.assert_whole(SHARDS)


@launchers
def test_a_job_that_loses_a_rank_still_finishes(farm, slurm, launcher):
    farm.env["IRFARM_SILENCE"] = "4s"
    script = "if [ $(hostname) = node2 -a ! -e go ]; then touch waiting; exec sleep 600; fi"
    farm.suite(workload(script, sizes=[60], shards=SHARDS))
    job = submit(farm, slurm, launcher=launcher)
    wait_until((farm.root / "waiting").exists)
    (rank,) = (pid for pid, name in slurm.hosts.processes("node2").items() if name == "irfarm")
    os.kill(rank, signal.SIGKILL)
    farm.write("go", "")
    assert slurm.finish(job)["ExitCode"] == "0:0", log(farm, job)
    farm.assert_whole(SHARDS)


def test_requeues_are_bounded(farm, slurm):
    job = submit_gated(farm, slurm, requeues=1)
    slurm.ask("scontrol", "requeue", job)
    slurm.wait_for(lambda: slurm.job(job)["JobState"] == "PENDING")
    assert_published_early(farm)
    (farm.root / "waiting").unlink()
    wait_until((farm.root / "waiting").exists)
    slurm.ask("scancel", "--batch", "--signal=USR1", job)
    ended = slurm.finish(job)
    assert (ended["ExitCode"], ended["Restarts"]) == ("3:0", "1")
    assert "unfinished after 1 requeue" in log(farm, job)


def test_a_failed_case_is_the_jobs_status_and_text_stays_text(farm, slurm):
    text = "a \"b\" 'c' #d %j $(touch ran) `touch ran`; touch ran"
    farm.suite(workload("false", name="x y"))
    extra = ["--comment=" + text + " \\"]
    job = submit(farm, slurm, "--store", text, "--only", "[wx] y", extra=extra, nodes=1)
    ended = slurm.finish(job)
    assert (ended["ExitCode"], ended["Restarts"]) == ("3:0", "0")
    assert f"Comment={text} \\" in slurm.ask("scontrol", "show", "job", job)
    assert "exited with status 1" in (farm.root / text / f"logs/slurm-{job}.out").read_text()
    assert not (farm.root / "ran").exists()


def test_the_profile_wins_over_sbatchs_variables(farm, slurm):
    farm.suite(workload())
    farm.env |= {"SBATCH_PARTITION": "absent", "SBATCH_TIMELIMIT": "5", "SBATCH_OUTPUT": "other"}
    job = submit(farm, slurm, partition="test", nodes=1)
    ended = slurm.finish(job)
    assert (ended["JobState"], ended["TimeLimit"]) == ("COMPLETED", "00:10:00")
    assert "b against a" in log(farm, job)


def test_a_job_inherits_nothing_from_the_job_that_submits_it(farm, slurm):
    farm.suite(workload('echo "$SLURM_RESTART_COUNT" >> counts'))
    farm.write("cluster.toml", 'nodes = 2\nmemory = "1G"\nlauncher = "srun"')
    # scrontab requeues one job for each night.
    farm.env["SLURM_RESTART_COUNT"] = "40"
    outer = [*slurm.login(farm.root), "srun", "--mem-per-cpu=100M", "--cpus-per-task=3"]
    submitted = farm.cli("submit", "suite.toml", "--cluster", "cluster.toml", under=outer)
    job = submitted.stdout.split()[-1]
    assert slurm.finish(job)["JobState"] == "COMPLETED", log(farm, job)
    assert set(farm.lines("counts")) == {""}


def test_tasks_that_mpi_cannot_join_are_refused(farm, slurm):
    farm.suite(workload())
    under = [*slurm.login(farm.root), "srun", "-n", "2", "--mpi=none"]
    assert "2 ranks were started" in farm.run(under=under, status=2).stderr
    assert not farm.store.exists()


@needs("script")
@pytest.mark.parametrize("mpi", ["none", "pmix"])
def test_a_command_typed_into_sruns_shell_is_not_one_of_its_tasks(farm, slurm, mpi):
    farm.suite(workload())
    typed = f"if [ -t 0 ]; then {shlex.quote(IRFARM)} run suite.toml -n 2; fi; exit $?"
    srun = shlex.join(["srun", "-N", "1", "-n", "2", f"--mpi={mpi}", "--pty", "bash", "-c", typed])
    result = farm.execute([*slurm.login(farm.root), "script", "-qec", srun, "/dev/null"])
    assert result.returncode == 0, result.stdout
    assert "on 2 ranks" in result.stdout


def test_a_refusal_comes_in_slurms_words(farm, slurm):
    farm.suite(workload())
    farm.write("cluster.toml", 'partition = "absent"')
    command = ["submit", "suite.toml", "--cluster", "cluster.toml"]
    assert "invalid partition" in farm.cli(*command, under=slurm.login(farm.root), status=2).stderr
