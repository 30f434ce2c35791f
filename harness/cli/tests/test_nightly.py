import json
import shutil
import subprocess

import pytest
from conftest import IRFARM, needs, toml, wait_until

NOTIFY = ["sh", "-c", 'printf "%s\\n" "$@" > told; cat > mail', "-", "{verdict}", "{summary}"]


def culprits(night):
    return [each["culprit"] for check in night["checks"] for each in check["bisections"]]


def test_a_baseline_outlives_a_report_that_cannot_be_printed(farm, project):
    project.suite()
    with open("/dev/full", "w") as full:
        command = [IRFARM, "nightly", "suite.toml"]
        assert subprocess.run(command, cwd=farm.root, env=farm.env, stdout=full).returncode == 3
    culprit = project.commit(w=100)
    project.night(status=1)
    night = project.last_night()
    assert (night["base"], culprits(night)) == (project.first, [culprit])


def test_a_regression_that_only_the_history_shows_alarms_once(farm, project):
    project.suite()
    project.night()
    shutil.rmtree(farm.store / "nights")
    culprit = project.commit(w=9000)
    project.night(status=1)
    assert culprits(project.last_night()) == [culprit]
    project.commit()
    project.night()


def test_a_baseline_a_quiet_night_and_a_regression(farm, project):
    project.suite(more=f"[nightly]\nnotify = {toml(NOTIFY)}")
    project.night()
    assert farm.lines("told")[0] == "baseline"
    runs = farm.run_files()
    assert "nothing new" in project.night().stderr
    assert farm.run_files() == runs

    project.commit()
    culprit = project.commit("Tidy `touch ran` $(touch ran)", w=100)
    project.commit()
    report = project.night(status=1).stdout
    night = project.last_night()
    assert (night["base"], culprits(night)) == (project.first, [culprit])
    assert night["control"]["series"] == 1
    assert night["control"]["false_changes"] == []
    assert farm.lines("told") == ["regressed", night["summary"]]
    assert culprit[:12] in night["summary"]
    assert (farm.root / "mail").read_text() == report
    assert "$(touch ran)" in report
    assert not list(farm.root.rglob("ran"))
    assert farm.compare(project.first, "main", status=1)["basis"] == "paired"

    # It alarms once, and stays open in the history until it is acknowledged.
    project.commit()
    project.night()
    assert culprit[:12] in farm.cli("history", "--check", status=1).stdout
    farm.cli("acknowledge", culprit)
    farm.cli("history", "--check")


def test_each_regression_gets_its_own_culprit(project):
    project.suite(workloads=["a", "b"])
    project.night()
    first, second = project.commit(a=100), project.commit(b=100)
    project.night(status=1)
    assert sorted(culprits(project.last_night())) == sorted([first, second])


def test_a_culprit_under_two_subjects_counts_once(project):
    project.suite(more='[[subjects]]\nname = "x"\n[[subjects]]\nname = "y"')
    project.night()
    culprit = project.commit(w=100)
    project.night(status=1)
    assert culprits(project.last_night()) == [culprit, culprit]
    assert project.last_night()["summary"].endswith("under x")


def test_creep_is_caught_by_the_anchor_while_another_workload_moves(project):
    project.suite(workloads=["creeps", "steps"], threshold="5%")
    project.night()
    for status in (0, 0, 1):
        project.commit(creeps=20, steps=-100)
        project.night(status=status)
    overnight, anchor = project.last_night()["checks"]
    assert overnight["comparison"]["verdict"] == "improved"
    assert anchor["comparison"]["base_revision"]["commit"] == project.first
    assert [each["outcome"] for each in anchor["bisections"]] == ["spread"]
    project.commit()
    project.night()


def test_a_narrow_night_hides_nothing_from_the_others(project):
    project.suite(workloads=["a", "b"], more="[nightly]\nanchor_nights = 0")
    project.night()
    culprit = project.commit(b=100)
    project.night("--only", "a")
    assert "nothing new" in project.night("--only", "a").stderr
    assert culprit[:12] in project.night("--only", "b", status=1).stdout
    assert culprit[:12] in project.night(status=1).stdout


def test_what_slowed_a_failing_case_shows_once_it_is_mended(project):
    project.night()
    project.commit(w="crash")
    crash = project.folder / f"costs/{project.count}"
    project.night(status=1)
    project.commit()
    project.night(status=3)
    crash.unlink()
    project.commit()
    culprit = project.commit(w=100)
    project.night(status=1)
    assert culprits(project.last_night()) == [culprit]
    project.commit()
    project.night()


def test_a_gain_that_a_forced_push_drops_blames_no_commit(project):
    project.commit(w=-100)
    project.night()
    project.git("reset", "--hard", project.first)
    project.commit()
    assert "parted" in project.night(status=1).stdout
    assert culprits(project.last_night()) == [None]


def test_an_acknowledged_commit_raises_no_alarm(farm, project):
    project.night()
    accepted = project.commit(w=100)
    project.commit()
    farm.cli("acknowledge", accepted, "--reason", "It buys better code")
    assert "Acknowledged" in project.night().stdout


def test_a_head_that_does_not_build_is_not_the_next_base(project):
    project.night()
    project.commit(broken=True)
    assert "a missing semicolon" in project.night(status=3).stdout
    project.commit()
    project.night()
    assert project.last_night()["base"] == project.first


def test_a_rewritten_branch_is_still_compared(project):
    project.commit()
    project.night()
    project.git("reset", "--hard", project.first)
    culprit = project.commit(w=100)
    assert "rewritten" in project.night(status=1).stdout
    assert culprits(project.last_night()) == [culprit]


def test_it_fetches_unless_told_not_to(farm, project):
    project.git("clone", ".", "../clone")
    project.suite(repo="clone")
    project.night()
    head = project.commit()
    assert "nothing new" in project.night("--no-fetch").stderr
    project.night()
    assert project.last_night()["head"] == head
    assert project.git("-C", farm.root / "clone", "rev-parse", "HEAD") == project.first


def test_a_second_night_yields_and_a_stopped_one_is_continued(farm, project):
    gate = 'if [ -e "$2/hold" ]; then touch "$2/waiting"; sleep 600; fi\n'
    farm.write("build.sh", (farm.root / "build.sh").read_text() + gate)
    project.night()
    project.commit()
    culprit = project.commit(w=100)
    farm.write("hold", "")
    first = subprocess.Popen([IRFARM, "nightly", "suite.toml"], cwd=farm.root, env=farm.env)
    farm.jobs.append(first)
    wait_until((farm.root / "waiting").exists)
    assert "still going" in project.night().stderr
    first.terminate()
    assert first.wait() == 3
    assert project.last_night()["stopped"]
    (farm.root / "hold").unlink()
    project.night(status=1)
    assert culprits(project.last_night()) == [culprit]


@pytest.mark.parametrize("command", [["false"], ["./absent"]])
def test_a_failed_notice_is_not_passed_over(project, command):
    project.suite(more=f"[nightly]\nnotify = {json.dumps(command)}")
    assert "notify" in project.night(status=3).stderr


@needs("mpirun")
def test_a_cluster_night_needs_no_remote_on_its_nodes(farm, project, slurm):
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "--filter=blob:none", f"file://{project.folder}", "../clone")
    serve = farm.write("serve", '#!/bin/sh\n[ -z "$SLURM_JOB_ID" ] && git upload-pack "$@"', True)
    project.git("-C", farm.root / "clone", "config", "remote.origin.uploadpack", serve)
    project.suite(repo="clone")
    project.night()
    culprit = project.commit(w=100)
    project.commit()
    farm.write("cluster.toml", 'time = "10m"')
    result = project.night("--cluster", "cluster.toml", under=slurm.login(farm.root), status=1)
    assert culprit[:12] in result.stdout


@needs("mpirun")
def test_a_cluster_night_fetches_here_and_measures_there(farm, project, slurm):
    project.git("clone", ".", "../clone")
    project.suite(repo="clone")
    project.night()
    project.commit()
    culprit = project.commit(w=100)
    farm.write("cluster.toml", 'nodes = 2\ntime = "10m"')
    arguments = ["--cluster", "cluster.toml"]
    assert culprit[:12] in project.night(*arguments, under=slurm.login(farm.root), status=1).stdout
    assert {each["host"] for each in farm.table("machines")} <= {"node1", "node2"}
    assert "nothing new" in project.night(*arguments, under=slurm.login(farm.root)).stderr
