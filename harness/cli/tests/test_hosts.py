"""Jobs on several hosts, some of which die or are cut off."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BIN, IRFARM, PATIENCE, SOLO, needs, wait_until, workload
from hosts import PATH, Hosts

pytestmark = needs("mpirun")

NODES = ["node1", "node2", "node3"]
SHARDS = 8
HOSTFILE_VARIABLES = ["OMPI_MCA_orte_default_hostfile", "PRTE_MCA_prte_default_hostfile"]
# Each host's first sample waits for the file go-HOST.
GATED = "touch on-$(hostname); until [ -e go-$(hostname) ]; do sleep 0.02; done"


@pytest.fixture
def hosts(farm):
    if not shutil.which("ip", path=PATH):
        pytest.skip("ip is not installed")
    network = Hosts(farm.root, NODES)
    # mpirun's ssh. Each host has its own temporary folder.
    enter = " ".join(network.switch("$1"))
    ssh = f"""#!/bin/sh
        mkdir -p "$TMPDIR/$1"
        TMPDIR="$TMPDIR/$1" exec {enter} bash -c "$(shift; echo "$*")"
    """
    agent = str(farm.write("enter", ssh, executable=True))
    farm.env |= dict.fromkeys(["OMPI_MCA_plm_rsh_agent", "PRTE_MCA_plm_ssh_agent"], agent)
    farm.env |= dict.fromkeys(HOSTFILE_VARIABLES, str(farm.root / "hostfile"))
    farm.env |= {
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,tcp",
        "IRFARM_SILENCE": "4s",
    }
    yield network
    network.close()


@pytest.fixture
def outlives_hosts():
    if "(Open MPI) 5" in subprocess.check_output(["mpirun", "--version"], text=True):
        pytest.skip("Open MPI 5 ends a job that loses a host")


def start(farm, hosts, names):
    """Returns once a rank on each of the hosts is inside a sample."""
    farm.write("hostfile", "".join(f"{name} slots=1\n" for name in names))
    farm.suite(workload(GATED, sizes=[80], shards=SHARDS, **SOLO))
    with open(farm.root / "log", "w") as log:
        command = [*hosts.on(), IRFARM, "run", "suite.toml", "-n", str(len(names))]
        job = subprocess.Popen(command, env=farm.env, stdout=log, stderr=log)
    wait_until(lambda: len(list(farm.root.glob("on-*"))) == len(names) or job.poll() is not None)
    assert job.poll() is None, farm.lines("log")
    return job


def is_empty(hosts, *names):
    """Open MPI's own daemon, when cut off, stays until TCP gives up."""
    return all(set(hosts.processes(name).values()) <= {"orted", "prted"} for name in names)


def resume_alone(farm):
    farm.write(f"go-{os.uname().nodename}", "")
    assert "resuming" in farm.run("--resume").stderr
    farm.assert_whole(SHARDS)


@pytest.mark.usefixtures("outlives_hosts")
def test_others_take_the_work_of_a_dead_host_and_of_one_cut_off(farm, hosts):
    job = start(farm, hosts, ["head", *NODES])
    hosts.kill("node1")
    hosts.cut_off("node2")
    for name in ("head", "node3"):
        farm.write(f"go-{name}", "")
    assert job.wait(PATIENCE) == 0, farm.lines("log")
    log = "\n".join(farm.lines("log"))
    assert "rank 1 on node1 has gone silent" in log
    assert "rank 2 on node2 has gone silent" in log
    assert "b against a" in log
    assert {each["rank"] for each in farm.table("samples")} == {0, 3}
    farm.assert_whole(SHARDS)
    wait_until(lambda: is_empty(hosts, *NODES))


def test_a_supervised_mpirun_reaches_the_hosts_that_it_is_given(farm, hosts):
    for name in (*HOSTFILE_VARIABLES, "OMPI_MCA_pml", "OMPI_MCA_btl"):
        del farm.env[name]
    meet = "touch on-$(hostname); until [ -e on-node1 -a -e on-node2 ]; do sleep 0.01; done"
    farm.suite(workload(meet, sizes=[80], shards=SHARDS, **SOLO))
    mpirun = ["mpirun", "--host", "node1,node2"]
    farm.run(under=[*hosts.on(), IRFARM, "supervise", "--requeues", "0", "--", *mpirun])
    farm.assert_whole(SHARDS)


@pytest.mark.usefixtures("outlives_hosts")
def test_a_task_sent_to_a_dead_idle_host_goes_to_another(farm, hosts):
    job = start(farm, hosts, ["head", *NODES])
    for name in NODES:
        farm.write(f"go-{name}", "")
    # The head's shard holds up the second round, so the others run out of work.
    (journal,) = farm.store.glob("*.journal")
    wait_until(lambda: journal.read_text().count('"samples":[') == SHARDS - 1)
    hosts.kill("node1")
    farm.write("go-head", "")
    assert job.wait(PATIENCE) == 0, farm.lines("log")
    farm.assert_whole(SHARDS)


def test_a_rank_that_cannot_reach_rank_0_does_not_end_the_job(farm, hosts):
    job = start(farm, hosts, NODES)
    hosts.part("node3", "node1")
    wait_until(lambda: "irfarm: rank 2 has lost rank 0, and ends" in farm.lines("log"))
    wait_until(lambda: is_empty(hosts, "node3"))
    for name in NODES:
        farm.write(f"go-{name}", "")
    assert job.wait(PATIENCE) == 0, farm.lines("log")
    farm.assert_whole(SHARDS)


def test_without_recovery_the_job_ends_and_resume_goes_on(farm, hosts):
    farm.env["OMPI_MCA_orte_enable_recovery"] = "0"
    job = start(farm, hosts, ["head", "node1"])
    hosts.kill("node1")
    assert job.wait(PATIENCE) == 3, farm.lines("log")
    resume_alone(farm)


def test_no_rank_outlives_rank_0s_host(farm, hosts):
    job = start(farm, hosts, NODES)
    hosts.kill("node1")
    assert job.wait(PATIENCE) == 3, farm.lines("log")
    wait_until(lambda: is_empty(hosts, *NODES))
    resume_alone(farm)


def test_rank_0_cut_off_from_all_finishes_alone_and_the_others_end(farm, hosts):
    job = start(farm, hosts, NODES)
    hosts.cut_off("node1")
    assert job.wait(PATIENCE) == 3, farm.lines("log")
    wait_until(lambda: is_empty(hosts, "node2", "node3"))
    farm.write("go-node1", "")
    wait_until(lambda: is_empty(hosts, "node1"))
    farm.assert_whole(SHARDS)


@needs("h5dump")
def test_kills_at_random_moments_lose_and_double_nothing(farm):
    figures = Path(__file__).parents[3] / "benchmarks/figures.py"
    result = farm.execute([sys.executable, "-B", figures, "kills", "--runs", "4", "--bin", BIN])
    assert result.returncode == 0, result.stdout + result.stderr
